package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"qtr/internal/web"
	"qtr/model/chat"
)

const defaultLLMBudget = 1000

// llmFlags name a language model. Nothing but --llm makes qtr send code to one.
type llmFlags struct {
	command *cobra.Command
	config  chat.Config
	opened  *chat.Client
}

func addLLMFlags(command *cobra.Command) *llmFlags {
	f := &llmFlags{command: command}
	flags := command.Flags()
	flags.StringVar(&f.config.URL, "llm", "", "send code to the OpenAI-compatible server at this `URL`, with $QTR_LLM_KEY")
	flags.StringVar(&f.config.Model, "llm-model", "", "the LLM's `name`, if the server offers several")
	flags.IntVar(&f.config.Budget, "llm-budget", defaultLLMBudget, "the most LLM `calls` to make, cached ones aside; 0 for no limit")
	flags.IntVar(&f.config.Parallel, "llm-parallel", chat.DefaultParallel, "LLM `calls` under way at once")
	flags.DurationVar(&f.config.Timeout, "llm-timeout", chat.DefaultTimeout, "how long to wait for one LLM call")
	flags.BoolVar(&f.config.Reasoning, "llm-reasoning", false, "send max_completion_tokens and leave the LLM room to think (default: when it shows the need)")
	command.PostRun = func(*cobra.Command, []string) { f.printUsage() }
	return f
}

// client returns nil without --llm. Every call returns the same client, so they share one budget.
func (f *llmFlags) client() (*chat.Client, error) {
	if f.config.URL == "" {
		if f.command.Flags().Changed("llm") || f.config.Model != "" {
			return nil, usageErrorf("give the LLM server's address with --llm")
		}
		return nil, nil
	}
	if f.opened == nil {
		f.config.Key = llmKey(f.config.URL)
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
	usage := f.opened.Usage()
	f.command.PrintErrf("LLM calls: %d made (%d tokens in, %d out), %d cached, %d without an answer\n",
		usage.Calls, usage.PromptTokens, usage.AnswerTokens, usage.Cached, usage.Failed)
}

// llmKey returns the key for a server. OPENAI_API_KEY is often set for other
// programs, so it goes only to the server that those would send it to.
func llmKey(address string) string {
	if key := os.Getenv("QTR_LLM_KEY"); key != "" {
		return strings.TrimSpace(key)
	}
	server, serverErr := web.ParseURL(address)
	owner, ownerErr := web.ParseURL(cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com"))
	if serverErr != nil || ownerErr != nil || !web.SameOrigin(server, owner) {
		return ""
	}
	return strings.TrimSpace(os.Getenv("OPENAI_API_KEY"))
}
