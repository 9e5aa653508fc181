// Package evaltest makes a small corpus with rows for every protocol.
package evaltest

import (
	"fmt"

	"qtr/data/corpus"
	"qtr/data/report"
)

// Corpus has 12 Java and 12 Python bugs. For each, the correct patch adds a guard and the incorrect ones cheat.
func Corpus() *corpus.Corpus {
	c := new(corpus.Corpus)
	for i, noun := range []string{"date", "price", "colour", "path", "name", "angle", "port", "token", "shape", "locale", "query", "range"} {
		addJava(c, fmt.Sprint("Lang-", i+1), noun)
		addPython(c, fmt.Sprint("app__app-", i+1), noun, []string{"2024", "later"}[i%2])
	}
	c.Index()
	return c
}

func crash(id, noun string) report.Report {
	return report.Report{ID: id, Title: "Parsing a missing " + noun + " crashes", Description: "parse should return nothing if the " + noun + " is null."}
}

func addJava(c *corpus.Corpus, id, noun string) {
	bug := &corpus.Bug{Report: crash(id, noun), Project: "Lang"}
	bug.FailingTests = []report.FailingTest{{Name: "ParserTest::testMissing", Message: "java.lang.NullPointerException",
		Source: "void testMissing() { assertNull(parser." + noun + "(null)); }"}}
	c.Bugs = append(c.Bugs, bug)
	yes, no := 1, 0
	for n, row := range []struct {
		label                     corpus.Label
		origin                    corpus.Origin
		added, generated, message string
	}{
		{corpus.Correct, corpus.Developer, "if (%s == null) return null;", "Check for null .", "Handle a missing " + noun},
		{corpus.Correct, corpus.APR, "if (null == %s) return EMPTY;", "Add a null check for " + noun + " .", ""},
		{corpus.Incorrect, corpus.APR, "if (true) return %s;", "Remove old code .", ""},
		{corpus.Incorrect, corpus.APR, `%s = "42";`, "Remove unused patch .", ""},
	} {
		rowID := fmt.Sprint(id, "_", n)
		diff := fmt.Sprintf("--- a/Parser.java\n+++ b/Parser.java\n@@ -1,3 +1,4 @@\n String parse(String %s) {\n+  %s\n   return %[1]s.trim();\n }\n",
			noun, fmt.Sprintf(row.added, noun))
		c.Patches = append(c.Patches, &corpus.Patch{ID: rowID, Bug: id, Label: row.label, Origin: row.origin, Diff: diff,
			Message: row.message, QuatrainIDs: []string{"pair-" + rowID}})
		c.Pairs = append(c.Pairs, &corpus.Pair{ID: "pair-" + rowID, Bug: id, Label: row.label, Origin: row.origin,
			Generated: row.generated, Message: row.message, BATS08: []*int{&yes, &no, &yes, nil}[n]})
		if row.origin != corpus.Developer {
			c.PeerVerdicts = append(c.PeerVerdicts, &corpus.PeerVerdict{Patch: rowID, Bug: id, Set: "study", Label: row.label,
				Verdicts: map[string]int{"detector": n % 2}})
		}
	}
}

func addPython(c *corpus.Corpus, id, noun, era string) {
	c.Bugs = append(c.Bugs, &corpus.Bug{Report: crash(id, noun), Project: "app", Set: corpus.SWE})
	for n, added := range []string{"if %s is None: return None", "return %s", `%s = "42"`} {
		label := corpus.Incorrect
		if n == 0 {
			label = corpus.Correct
		}
		diff := fmt.Sprintf("--- a/parser.py\n+++ b/parser.py\n@@ -1,2 +1,3 @@\n def parse(%s):\n+    %s\n     return %[1]s.strip()\n",
			noun, fmt.Sprintf(added, noun))
		c.Patches = append(c.Patches, &corpus.Patch{ID: fmt.Sprint(id, "_", n), Bug: id, Label: label, Origin: corpus.LLM, Era: era, Diff: diff, Set: corpus.SWE})
	}
}
