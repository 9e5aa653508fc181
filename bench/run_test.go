package bench

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

var projects = flag.String("projects", "", "`folders`, parted by commas, that each hold repo/, patches/, bug.json and the test command in a file named command")

// BenchmarkRun reaches the plain verdicts of a project's patches, beside the loop that one would write by hand.
func BenchmarkRun(b *testing.B) {
	if *projects == "" {
		b.Skip("needs -projects")
	}
	for dir := range strings.SplitSeq(*projects, ",") {
		in := func(name string) string { return filepath.Join(dir, name) }
		script, err := os.ReadFile(in("command"))
		check(b, err)
		command := strings.TrimSpace(string(script))
		patches, err := filepath.Glob(in("patches/*"))
		check(b, err)

		b.Run("project="+filepath.Base(dir)+"/via=qtr", func(b *testing.B) {
			forget, cpu := ownCache(b), childrensCPU()
			for b.Loop() {
				untimed(b, forget)
				execute(b, *binary, "rank", "--bug", in("bug.json"), "--repo", in("repo"), "--run", command, "--run-budget", "0", in("patches"))
			}
			b.ReportMetric((childrensCPU()-cpu)/float64(b.N), "cpu-s/op")
		})
		b.Run("project="+filepath.Base(dir)+"/via=loop", func(b *testing.B) {
			repo := filepath.Join(b.TempDir(), "repo")
			execute(b, "cp", "-Rp", in("repo"), repo)
			cpu, passed := childrensCPU(), 0
			for b.Loop() {
				for _, patch := range patches {
					execute(b, "git", "-C", repo, "apply", patch)
					tests := exec.CommandContext(b.Context(), "/bin/sh", "-c", command)
					// Linux shares the cores among sessions first, and qtr gives each run its own.
					tests.Dir, tests.SysProcAttr = repo, &syscall.SysProcAttr{Setsid: true}
					if tests.Run() == nil {
						passed++
					}
					execute(b, "git", "-C", repo, "apply", "--reverse", patch)
				}
			}
			b.ReportMetric((childrensCPU()-cpu)/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(passed)/float64(b.N), "passed/op")
		})
	}
}

// childrensCPU returns the seconds that ended child processes have used.
func childrensCPU() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // It fails only on bad arguments.
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
