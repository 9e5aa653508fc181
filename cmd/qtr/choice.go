package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// addChoice adds a flag whose default is the first allowed word.
func addChoice(command *cobra.Command, name, usage string, allowed ...string) *choice {
	flag := &choice{allowed[0], allowed}
	command.Flags().Var(flag, name, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return flag
}

// addFormat adds --format with the usual four forms and any others.
func addFormat(command *cobra.Command, others ...string) *choice {
	return addChoice(command, "format", "form of the output", append([]string{"text", "json", "jsonl", "csv"}, others...)...)
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
