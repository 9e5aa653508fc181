package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"qtr/data/corpus"
	"qtr/data/curate"
	"qtr/data/report"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// The authors' files, below their repository's data folder.
const (
	pairsName    = "bugreport_patch.txt"
	messagesName = "CommitMessage/Developer_commit_message.json"
	bats00Name   = "BATS_RESULT_0.0.json"
	bats08Name   = "BATS_RESULT_0.8.json"
	patchSimName = "PATCHSIM_RESULT.json"

	quatrainSource = "Trustworthy-Software/Quatrain"
	quatrainCommit = "dae5778811b14414eba883b6eaf6d6b9732b454b"
	maxPairsBytes  = 512 << 20
)

// QuatrainFiles are the paths of the Quatrain authors' files.
type QuatrainFiles struct {
	// Pairs is their "$$" file, or a folder that holds it: their repository or its data folder.
	Pairs string
	// The others are optional, and by default lie beside Pairs under the authors' names.
	Messages, BATS00, BATS08, PatchSim string
}

// Quatrain adds the paper's pairs with their reports, commit messages and rivals' verdicts.
func Quatrain(b *curate.Builder, files QuatrainFiles) error {
	path := filename.Within(files.Pairs, pairsName, pairsName+".gz", "data/"+pairsName)
	content, err := readText(path)
	if err != nil {
		return err
	}
	extras, err := readPairExtras(files, filepath.Dir(path))
	if err != nil {
		return err
	}
	place := jsonl.Place{File: path}
	for line := range strings.Lines(content) {
		if place.Line++; strings.TrimSpace(line) == "" {
			continue
		}
		bug, pair, err := parsePair(line)
		if err != nil {
			b.Skip(place.Errorf("%w", err))
			continue
		}
		extras.fill(&pair)
		b.AddBug(bug)
		b.AddPair(pair)
	}
	return nil
}

// pairExtras are the developers' commit messages by bug, and the rivals' verdicts by pair.
type pairExtras struct {
	messages                 map[string]*string
	bats00, bats08, patchSim map[string]*int
}

func readPairExtras(files QuatrainFiles, dir string) (pairExtras, error) {
	messages, messagesErr := readTable[string](files.Messages, dir, messagesName)
	bats00, bats00Err := readTable[int](files.BATS00, dir, bats00Name)
	bats08, bats08Err := readTable[int](files.BATS08, dir, bats08Name)
	patchSim, patchSimErr := readTable[int](files.PatchSim, dir, patchSimName)
	return pairExtras{messages, bats00, bats08, patchSim}, cmp.Or(messagesErr, bats00Err, bats08Err, patchSimErr)
}

func (e pairExtras) fill(pair *corpus.Pair) {
	// Closure-63 and 93 are the same bugs as 62 and 92, and only those have a message.
	twin := map[string]string{"closure-63": "closure-62", "closure-93": "closure-92"}[pair.QuatrainBug]
	if message := cmp.Or(e.messages[pair.QuatrainBug], e.messages[twin]); message != nil && pair.Origin == corpus.Developer {
		pair.Message = strings.TrimSpace(*message)
	}
	key := strings.ToLower(pair.ID)
	pair.BATS00, pair.BATS08, pair.PatchSim = e.bats00[key], e.bats08[key], e.patchSim[key]
}

// parsePair reads "bug$$title$$description$$patch$$patch description$$label".
func parsePair(line string) (corpus.Bug, corpus.Pair, error) {
	fields := strings.SplitN(line, "$$", 1000)
	if len(fields) < 6 {
		return corpus.Bug{}, corpus.Pair{}, fmt.Errorf("%d fields, not the 6 of bug$$title$$description$$patch$$text$$label", len(fields))
	}
	name := strings.ToLower(strings.TrimSpace(fields[0]))
	// Java's names may hold "$$" too. The patch's id, which repeats the bug's, tells which field does.
	at := 3
	for len(fields) > 6 && at < len(fields)-2 && !strings.Contains(strings.ToLower(fields[at]), "-"+name+"_") {
		at++
	}
	label, err := corpus.ParseLabel(fields[len(fields)-1])
	id := strings.TrimSpace(fields[at])
	if err != nil || at == len(fields)-2 || name == "" || id == "" {
		return corpus.Bug{}, corpus.Pair{}, cmp.Or(err, errors.New("the bug's or the patch's id is missing"))
	}
	bug := researchBug(strings.TrimSpace(fields[0]))
	setQuatrainReport(&bug, fields[1], strings.Join(fields[2:at], "$$"))
	tool := ""
	if parts := strings.Split(id, "_"); len(parts) >= 3 {
		tool = parts[len(parts)-2]
	}
	return bug, corpus.Pair{
		ID: id, Bug: bug.ID, QuatrainBug: name, Tool: tool, Origin: originOf(tool, corpus.APR), Label: label,
		Generated: strings.TrimSpace(strings.Join(fields[at+1:len(fields)-1], "$$")),
	}, nil
}

func setQuatrainReport(bug *corpus.Bug, title, description string) {
	if strings.TrimSpace(description) == "None" {
		description = ""
	}
	written := report.New(title, description)
	bug.Title, bug.Description, bug.ReportFrom = written.Title, written.Description, quatrainSource
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var data []byte
	content, err := jsonl.UnpackLines(file)
	if err == nil {
		data, err = text.ReadAll(content, maxPairsBytes)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

// readTable reads a JSON object under keys in lower case. Without a path, it reads the usual file if there is one.
func readTable[T any](path, dir, usual string) (map[string]*T, error) {
	objects, err := jsonl.ReadFile[map[string]*T](cmp.Or(path, filepath.Join(dir, usual)))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	table := map[string]*T{}
	for _, object := range objects {
		for key, value := range object {
			table[strings.ToLower(key)] = value
		}
	}
	return table, err
}
