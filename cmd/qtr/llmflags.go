package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"qtr/model/chat"
)

const defaultLLMBudget = 1000

// llmFlags name a language model. Nothing but --llm and --llm-command makes qtr send code to one.
type llmFlags struct {
	command *cobra.Command
	config  chat.Config
	opened  *chat.Client
}

func addLLMFlags(command *cobra.Command) *llmFlags {
	f := &llmFlags{command: command}
	flags := command.Flags()
	flags.StringVar(&f.config.URL, "llm", "", "send code to this LLM `server`: an OpenAI-compatible URL, or one of "+strings.Join(chat.Providers(), ", "))
	flags.StringVar(&f.config.Command, "llm-command", "", "send code to this `program`, which reads a prompt and prints the answer; claude and codex run without their tools")
	flags.StringVar(&f.config.Model, "llm-model", "", "the LLM's `name`, if the server offers several")
	flags.IntVar(&f.config.Budget, "llm-budget", defaultLLMBudget, "the most LLM `calls` to make, cached ones aside; 0 for no limit")
	flags.IntVar(&f.config.Parallel, "llm-parallel", chat.DefaultParallel, "LLM `calls` under way at once")
	flags.DurationVar(&f.config.Timeout, "llm-timeout", chat.DefaultTimeout, "how long to wait for one LLM call")
	flags.IntVar(&f.config.Context, "llm-context", 0, fmt.Sprintf("the `tokens` that the LLM holds (default: by provider, or %d)", chat.DefaultContext))
	flags.IntVar(&f.config.MaxTokens, "llm-max-tokens", 0, "the most `tokens` of an answer (default: the server's own limit)")
	flags.BoolVar(&f.config.Reasoning, "llm-reasoning", false, "send that limit as max_completion_tokens, with room to think")
	// PostRun would be skipped when the command fails, and the calls were paid for all the same.
	command.PreRun = func(*cobra.Command, []string) {
		run := command.RunE
		command.RunE = func(command *cobra.Command, args []string) error {
			defer f.printUsage()
			return run(command, args)
		}
	}
	return f
}

// client returns nil without --llm or --llm-command. Every call returns the same client, so they share one budget.
func (f *llmFlags) client() (*chat.Client, error) {
	if f.config.URL == "" && f.config.Command == "" {
		for _, name := range []string{"llm", "llm-command", "llm-model", "llm-weight", "llm-candidates"} {
			if f.command.Flags().Changed(name) {
				return nil, usageErrorf("name the LLM with --llm or --llm-command")
			}
		}
		return nil, nil
	}
	if f.opened == nil {
		f.config.Environ = os.Environ()
		var err error
		if f.opened, err = chat.New(f.config); err != nil {
			return nil, usageErrorf("%w", err)
		}
	}
	return f.opened, nil
}

// printUsage says on standard error what the LLM was asked, if anything.
func (f *llmFlags) printUsage() {
	if f.opened == nil || f.opened.Usage() == (chat.Usage{}) {
		return
	}
	usage, about, hint := f.opened.Usage(), "", ""
	if usage.Estimated {
		about = "about "
	}
	if usage.Failed > 0 && usage.Calls == f.config.Budget {
		hint = "; raise --llm-budget"
	}
	f.command.PrintErrf("LLM calls: %d made (%s%d tokens in, %d out), %d cached, %d without an answer%s\n",
		usage.Calls, about, usage.PromptTokens, usage.AnswerTokens, usage.Cached, usage.Failed, hint)
}
