package reader

import (
	"context"

	"qtr/data/report"
	"qtr/internal/parallel"
	"qtr/model/bert"
)

// DefaultLimits are those of a new model.
var DefaultLimits = Limits{ReportTokens: 96, DescriptionTokens: 48}

// DefaultEncoder is the encoder that new models are trained on. Its later layers cost
// time and, below a trained BiLSTM, add next to nothing.
var DefaultEncoder = func() bert.Spec {
	spec := bert.Default
	spec.Layers = 2
	return spec
}()

// EmbedReports embeds reports as a model reads them, through the disk cache.
func EmbedReports(ctx context.Context, encoder *bert.Encoder, bugs []*report.Report) ([]*bert.Embedding, error) {
	texts, err := parallel.Distinct(ctx, bugs, func(bug *report.Report) (string, error) { return condense(bug), nil })
	if err != nil {
		return nil, err
	}
	return encoder.EmbedAllCached(ctx, texts, DefaultLimits.ReportTokens)
}

// EmbedDescriptions embeds descriptions of patches as a model reads them, through the disk cache.
func EmbedDescriptions(ctx context.Context, encoder *bert.Encoder, descriptions []string) ([]*bert.Embedding, error) {
	texts := make([]string, len(descriptions))
	for i, description := range descriptions {
		texts[i] = descriptionText(description)
	}
	return encoder.EmbedAllCached(ctx, texts, DefaultLimits.DescriptionTokens)
}

func descriptionText(description string) string {
	return spellAll(names(description))
}
