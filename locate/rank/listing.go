package rank

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/locate/history"
	"qtr/locate/terms"
	"qtr/model/chat"
)

// listings quotes candidates for a prompt, each in about the given number of tokens.
func (c *Case) listings(ctx context.Context, candidates []int, tokens int) ([]string, error) {
	commits := make([]int, len(candidates))
	for i, candidate := range candidates {
		commits[i] = c.Candidates[candidate].Commit
	}
	listings := make([]string, len(commits))
	return listings, c.Index.Patches(ctx, commits, func(i int, change *patch.Patch, _ bool) {
		message := chat.Clip(c.Index.Message(commits[i]), tokens/3)
		listings[i] = chat.Quote("commit", message+"\n\n"+c.relevantHunks(change, tokens-chat.Tokens(message)))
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
