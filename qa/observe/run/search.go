package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"qtr/internal/progress"
	"qtr/qa/observe/run/probe"
	"qtr/qa/observe/run/suite"
)

// Limits of the search for witnesses.
const (
	maxHosts = 3
	// A probe is kept if the base needs at most quickProbe for it. It is endless after probeTime, or patchedProbeTime with a patch.
	quickProbe       = 120 * time.Millisecond
	probeTime        = 250 * time.Millisecond
	patchedProbeTime = 1500 * time.Millisecond
	// maxRepairs bounds the times that probes which do not compile are taken out.
	maxRepairs = 3
)

// search runs generated inputs on the base and on the survivors, and compares the results.
// What the budget cuts short is left out.
func (s *session) search(ctx context.Context) error {
	survivors := s.survivors()
	if s.options.Budget == 0 || len(survivors) == 0 {
		return nil
	}
	hosts := s.hosts(true)
	if len(hosts) == 0 {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, s.options.Budget)
	defer cancel()
	probes, base, err := s.findProbes(bounded, hosts)
	traces := make([][]*probe.Trace, len(survivors))
	if err == nil && len(probes) > 0 {
		batch := probe.Write(probes, probe.Limits{Each: patchedProbeTime, All: 5 * s.probingTime()})
		err = s.each(bounded, "trying "+counted(len(probes), "input", "inputs")+" on", survivors, func(ctx context.Context, c *contender) error {
			p, err := s.runBatch(ctx, c.code, c.isLocal, batch)
			if err == nil {
				traces[slices.Index(survivors, c)] = probe.ReadTraces(p.Records, len(probes))
			}
			return err
		})
	}
	if err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
		return err
	}
	for i, c := range survivors {
		if err != nil && traces[i] == nil {
			c.warn("the time for finding witnesses ran out before it was tried")
		}
	}
	if inputs := s.tabulate(probes, base, traces); !s.isGuessing || slices.ContainsFunc(inputs, input.isChanged) {
		s.compare(survivors, inputs)
	}
	return nil
}

// probingTime is the CPU time that a batch of probes gets on the base. Most of the budget goes on starting the command.
func (s *session) probingTime() time.Duration { return min(s.options.Budget/40, 2*time.Second) }

// hosts returns the test files that probes are made from and written into. With shared, a rival's version
// of a file stands for it, since its new tests are the surest to reach the change.
func (s *session) hosts(shared bool) (hosts []*probe.Host) {
	var files []string
	contents := suite.Files{}
	for _, test := range s.bugTests {
		if target, ok := s.suite.Find(test, nil); ok {
			files = append(files, target.File)
		}
	}
	for _, t := range s.shared {
		for _, target := range s.targets(t.names, t.files) {
			if shared && contents[target.File] == nil && t.files[target.File] != nil {
				files, contents[target.File] = append(files, target.File), t.files[target.File]
			}
		}
	}
	for _, target := range s.relatedTargets(4 * maxHosts) {
		if s.runsFile(target.File) {
			files = append(files, target.File)
		}
	}
	for i, file := range files {
		if contents[file] == nil {
			contents[file] = s.suite.Read(file)
		}
		if len(hosts) < maxHosts && slices.Index(files, file) == i {
			if host := probe.NewHost(file, contents[file], s.changes()); host != nil {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

// runsFile reports whether the command may run the tests of a file.
func (s *session) runsFile(file string) bool {
	whole := cmp.Or(s.whole.Load(), s.usual.Load())
	if whole == nil || len(whole.Tests) == 0 || whole.IsQuiet() {
		return true
	}
	content := string(s.suite.Read(file))
	for name := range whole.Tests {
		if strings.Contains(content, " "+suite.Function(name)+"(") && s.lies(name, []suite.Target{{File: file}}) {
			return true
		}
	}
	return false
}

func (s *session) changes() (changes []probe.Change) {
	for _, c := range s.survivors() {
		changes = append(changes, c.changes...)
	}
	return changes
}

// findProbes returns inputs that reach a changed function quickly and give the same result twice, with what they give on the base.
func (s *session) findProbes(ctx context.Context, hosts []*probe.Host) ([]*probe.Probe, []*probe.Trace, error) {
	progress.Printf(ctx, "looking for inputs that reach the changes")
	changes := s.changes()
	var favoured []string
	for _, test := range s.bugTests {
		favoured = append(favoured, suite.Function(test))
	}
	for _, t := range s.shared {
		for _, test := range t.names {
			favoured = append(favoured, suite.Function(test))
		}
	}
	marked := probe.Marked(changes, s.suite.Read)
	reaches := func(p *probe.Probe, t *probe.Trace) bool {
		return (t.Reach != probe.Nowhere || len(marked) == 0) && len(t.Results) > 0 && (p.IsExample || t.Took <= quickProbe)
	}
	limits := probe.Limits{Each: probeTime, All: s.probingTime()}

	all := probe.Seeds(hosts, changes, favoured, s.bug.Title+"\n"+s.bug.Description)
	seeds, traces, err := s.try(ctx, marked, all, limits, reaches)
	if err == nil && len(seeds) == 0 && len(marked) > 0 {
		// The base cannot show that an input would reach a new function. The report's example is the best guess.
		marked, s.isGuessing = nil, true
		seeds, traces, err = s.try(ctx, nil, slices.DeleteFunc(all, func(p *probe.Probe) bool { return !p.IsExample }), limits, reaches)
	}
	if err != nil || len(seeds) == 0 {
		return nil, nil, err
	}
	// Each survivor then needs about half as long as the base had here.
	left := limits.All / 2
	probes, first, err := s.try(ctx, marked, probe.Vary(seeds, traces, changes), limits, reaches)
	if err != nil {
		return nil, nil, err
	}
	kept := 0
	for ; kept < len(probes) && left > 0; kept++ {
		left -= min(first[kept].Took, quickProbe)
	}
	if kept == 0 {
		return nil, nil, nil
	}
	limits.All *= 4
	p, err := s.runBatch(ctx, nil, true, probe.Write(probes[:kept], limits))
	if err != nil {
		return nil, nil, err
	}
	base := probe.ReadTraces(p.Records, kept)
	for i, trace := range base {
		if trace != nil && !slices.EqualFunc(trace.Results, first[i].Results, func(a, b probe.Result) bool { return a.Value == b.Value }) {
			base[i] = nil
		}
	}
	return probes[:kept], base, nil
}

// try runs probes on the base with some files laid over it, and returns those that it keeps, with their traces.
func (s *session) try(ctx context.Context, files suite.Files, probes []*probe.Probe, limits probe.Limits, keep func(*probe.Probe, *probe.Trace) bool) (kept []*probe.Probe, traces []*probe.Trace, _ error) {
	for range maxRepairs + 1 {
		if len(probes) == 0 {
			break
		}
		batch := probe.Write(probes, limits)
		p, err := s.runBatch(ctx, files, true, batch)
		if err != nil {
			return nil, nil, err
		}
		blamed := batch.Blamed(p.Output)
		isUnbuilt := len(blamed) > 0 && (p.BuildFailure != "" || p.Records == "")
		var again []*probe.Probe
		for i, trace := range probe.ReadTraces(p.Records, len(probes)) {
			if trace != nil && keep(probes[i], trace) {
				kept, traces = append(kept, probes[i]), append(traces, trace)
			} else if trace == nil && isUnbuilt && !blamed[i] {
				again = append(again, probes[i])
			}
		}
		probes = again
	}
	return kept, traces, nil
}

func (s *session) runBatch(ctx context.Context, files suite.Files, isLocal bool, batch probe.Batch) (pass, error) {
	request := suite.Request{Files: files.With(batch.Files), Local: isLocal, Generated: true, Timeout: s.fullTime}
	for _, file := range slices.Sorted(maps.Keys(batch.Tests)) {
		request.Only = append(request.Only, suite.Target{File: file, Test: batch.Tests[file]})
	}
	return s.runQuickly(ctx, request)
}
