package rank

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"qtr/data/patch"
	"qtr/locate/history"
	"qtr/locate/terms"
	"qtr/model/chat"
)

// hexWord matches what may be a commit's hash. A model that knows the hash of a fix by heart has not judged the commit.
var hexWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[0-9a-f]{7,64}\b`) })

func hideHashes(text string) string {
	return hexWord().ReplaceAllStringFunc(text, func(word string) string {
		if strings.ContainsAny(word, "abcdef") && strings.ContainsAny(word, "0123456789") {
			return "[hash]"
		}
		return word
	})
}

// quoteAdvisory gives the advisory in about the given number of tokens.
func (c *Case) quoteAdvisory(tokens int) string {
	const maxReleases = 8
	heading := c.Advisory.ID
	if !c.Advisory.Published.IsZero() {
		heading += ", published " + c.Advisory.Published.Time().Format(time.DateOnly)
	}
	for i, release := range c.FixedReleases[:min(len(c.FixedReleases), maxReleases)] {
		if i == 0 {
			heading += ", fixed in"
		}
		heading += " " + release.Name
	}
	return chat.Quote("advisory", hideHashes(chat.Clip(heading+"\n"+c.Prose, tokens)), "candidate", "commit")
}

// quoteCommits gives each of the candidates in about the given number of tokens.
func (c *Case) quoteCommits(ctx context.Context, candidates []int, tokens int) ([]string, error) {
	commits := make([]int, len(candidates))
	for i, candidate := range candidates {
		commits[i] = c.Candidates[candidate].Commit
	}
	listings, err := c.listings(ctx, commits, tokens)
	for i, listing := range listings {
		listings[i] = chat.Quote("commit", listing, "advisory")
	}
	return listings, err
}

// listings gives each commit's message and most telling hunks, in about the given number of tokens.
func (c *Case) listings(ctx context.Context, commits []int, tokens int) ([]string, error) {
	listings := make([]string, len(commits))
	return listings, c.Index.Patches(ctx, commits, func(i int, change *patch.Patch, _ bool) {
		message := chat.Clip(hideHashes(strings.ReplaceAll(c.Index.Message(commits[i]), "\n\n", "\n")), tokens/3)
		listings[i] = message + "\n" + hideHashes(c.relevantHunks(change, tokens-chat.Tokens(message)))
	})
}

// relevantHunks fills the tokens with the hunks that share most with the advisory, source code first.
func (c *Case) relevantHunks(change *patch.Patch, tokens int) string {
	type excerpt struct {
		text      string
		relevance float32
	}
	var excerpts []excerpt
	for _, file := range change.Files {
		for _, hunk := range file.Hunks {
			text := "--- " + file.Path() + " @@ " + hunk.Section + "\n" + c.relevantLines(hunk.Lines, tokens/2)
			relevance := 1 + c.Weigh(terms.Of(text))
			if history.KindOf(file.Path()) != history.Source {
				relevance /= 4
			}
			excerpts = append(excerpts, excerpt{text, relevance})
		}
	}
	slices.SortStableFunc(excerpts, func(a, b excerpt) int { return cmp.Compare(b.relevance, a.relevance) })
	var listing strings.Builder
	for _, e := range excerpts {
		if size := chat.Tokens(e.text); size <= tokens {
			listing.WriteString(e.text)
			tokens -= size
		}
	}
	return listing.String()
}

// relevantLines writes a hunk; a long one starts just before the line that matches best.
func (c *Case) relevantLines(lines []patch.Line, tokens int) string {
	write := func(lines []patch.Line) string {
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(string(line.Op) + strings.TrimSpace(line.Text) + "\n")
		}
		return text.String()
	}
	if whole := write(lines); chat.Tokens(whole) <= tokens {
		return whole
	}
	start, best := 0, float32(0)
	for i, line := range lines {
		if relevance := c.Weigh(terms.Of(line.Text)); relevance > best {
			start, best = max(0, i-3), relevance
		}
	}
	return chat.Clip(write(lines[start:]), tokens) + "\n"
}
