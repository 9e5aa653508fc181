package qa_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/qa"
)

var bug = &report.Report{
	Title:       "Durations.parse throws StringIndexOutOfBoundsException on a blank string",
	Description: "It should throw an IllegalArgumentException for empty text.",
}

func candidate(name string) qa.Candidate {
	diff, err := os.ReadFile("../examples/candidates/" + name + ".diff")
	if err != nil {
		log.Fatal(err)
	}
	parsed, err := patch.Parse(diff)
	if err != nil {
		log.Fatal(err)
	}
	return qa.Candidate{ID: name, Patch: parsed}
}

func ExampleModel_Score() {
	ctx := context.Background()
	model, err := qa.Open(ctx, "default")
	if err != nil {
		log.Fatal(err)
	}
	result, err := model.Score(ctx, bug, candidate("reject-blank"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Added, "lines added")
	// Output: keep 3 lines added
}

func ExampleModel_Rank() {
	ctx := context.Background()
	model, err := qa.Open(ctx, "default")
	if err != nil {
		log.Fatal(err)
	}
	ranked, err := model.Rank(ctx, bug, []qa.Candidate{candidate("drop-minutes"), candidate("reject-blank"), candidate("constant-unit")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("review first:", ranked[0].ID)
	// Output: review first: reject-blank
}

func ExampleModel_With() {
	ctx := context.Background()
	model, err := qa.Open(ctx, "default")
	if err != nil {
		log.Fatal(err)
	}
	strict, err := model.With(qa.Settings{Threshold: new(0.99)})
	if err != nil {
		log.Fatal(err)
	}
	result, err := strict.Score(ctx, bug, candidate("drop-minutes"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output: drop
}
