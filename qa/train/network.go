package train

import (
	"cmp"
	"context"

	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/model/bert"
	"qtr/model/onnx"
	"qtr/qa"
	"qtr/qa/network"
	"qtr/qa/reader"
)

// A trainedNetwork is the first half of a model: its card says nothing yet of what comes after the network.
type trainedNetwork struct {
	graph *onnx.Model
	card  qa.Card
}

func trainNetwork(ctx context.Context, rows []row, objective network.Objective, options Options) (*trainedNetwork, error) {
	spec := cmp.Or(options.Encoder, reader.DefaultEncoder)
	encoder, err := bert.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	bugs, descriptions := textsOf(rows)
	asked, err := reader.EmbedReports(ctx, encoder, bugs)
	if err != nil {
		return nil, err
	}
	told, err := reader.EmbedDescriptions(ctx, encoder, descriptions)
	if err != nil {
		return nil, err
	}
	examples := make([]network.Example, len(rows))
	for i, r := range rows {
		examples[i] = network.Example{Report: asked[i], Description: told[i], Correct: r.correct, Group: r.bug.Group, Project: r.bug.Project}
	}
	weights, err := network.Train(ctx, examples, network.Options{Seed: options.Seed, Objective: objective, Epochs: options.Epochs})
	if err != nil {
		return nil, err
	}
	card := qa.Card{Method: cmp.Or(options.Method, qa.Default), Encoder: spec, Limits: reader.DefaultLimits, Seed: options.Seed}
	return &trainedNetwork{weights.Export(), card}, nil
}

// relevances matches each row's description with its bug's report.
func (n *trainedNetwork) relevances(ctx context.Context, rows []row) ([]float64, error) {
	opened, err := reader.Open(ctx, n.card.Encoder, n.graph, n.card.Limits)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	bugs, descriptions := textsOf(rows)
	return opened.Relevances(ctx, bugs, descriptions)
}

// textsOf gives the rows of one bug the same report, so that it is embedded once.
func textsOf(rows []row) (bugs []*report.Report, descriptions []string) {
	visible := map[*corpus.Bug]*report.Report{}
	for _, r := range rows {
		if visible[r.bug] == nil {
			visible[r.bug] = r.bug.Visible()
		}
		bugs, descriptions = append(bugs, visible[r.bug]), append(descriptions, r.description)
	}
	return bugs, descriptions
}
