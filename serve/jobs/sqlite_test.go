package jobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/data/report"
	"qtr/internal/servetest"
	"qtr/serve/api"
)

func tempDatabase(t *testing.T) Options {
	return Options{Database: filepath.Join(t.TempDir(), "state", "jobs.db")}
}

func TestOneServerAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("jobs.db", "link.db"))
	first := open(t, Options{Database: "link.db"})
	job := submit(t, first, 1)
	must(t, errors.Join(os.Symlink(".", "folder"), os.Link("jobs.db", "hard.db")))
	refuse := func(locations ...string) {
		for _, location := range locations {
			if _, err := Open(t.Context(), Options{Database: location}); !errors.Is(err, ErrInUse) {
				t.Errorf("%s: %v", location, err)
			}
		}
	}
	refuse("jobs.db", "link.db", "folder/jobs.db", "hard.db")
	must(t, os.Remove("jobs.db.lock"))
	refuse("jobs.db")

	for _, path := range []string{"jobs.db", "jobs.db-wal"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is open to others: %v", path, err)
		}
	}
	submit(t, first, 1)
	must(t, first.Close())
	_, err := open(t, Options{Database: "jobs.db"}).Get(t.Context(), job.ID)
	must(t, err)
}

func TestALostFileTakesNoJobs(t *testing.T) {
	for name, lose := range map[string]func(path string) error{
		"deleted":        os.Remove,
		"log deleted":    func(path string) error { return os.Remove(path + "-wal") },
		"folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"moved":          func(path string) error { return os.Rename(path, path+".old") },
		"replaced":       func(path string) error { return errors.Join(os.Remove(path), os.WriteFile(path, []byte("x"), 0o600)) },
		"emptied":        func(path string) error { return os.Truncate(path, 0) },
	} {
		options := tempDatabase(t)
		queue := open(t, options)
		submit(t, queue, 1)
		must(t, lose(options.Database))
		_, submitErr := queue.Submit(t.Context(), tasks(1))
		if _, err := queue.Pending(t.Context()); !errors.Is(err, ErrUnavailable) || !errors.Is(submitErr, ErrUnavailable) {
			t.Errorf("%s: %v, %v", name, err, submitErr)
		}
	}
}

// onDisk tells whether any file of a database holds some text.
func onDisk(t *testing.T, options Options, text string) bool {
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(options.Database + suffix)
		if must(t, err); bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

// secretTasks are of many sizes, so that SQLite moves them between pages.
func secretTasks(bugs int, secret string) []api.RankRequest {
	random, made := rand.New(rand.NewPCG(1, 2)), tasks(bugs)
	for i := range made {
		made[i].Candidates[0].Diff += strings.Repeat(" // "+secret+"\n", 1+random.IntN(1<<random.IntN(10)))
	}
	return made
}

func TestPatchesLeaveTheFile(t *testing.T) {
	options := tempDatabase(t)
	queue := open(t, options)
	submitSecret := func(tasks []api.RankRequest) *Job {
		job, err := queue.Submit(t.Context(), tasks)
		must(t, err)
		return job
	}
	cancelled, judged := submitSecret(secretTasks(50, "CANCELLED")), submitSecret(secretTasks(300, "JUDGED"))
	unfinished := secretTasks(2, "EARLY")
	unfinished[1] = secretTasks(1, "WAITING")[0]
	unfinished[1].Bug.ID = "slow"
	submitSecret(unfinished)

	_, err := queue.Cancel(t.Context(), cancelled.ID)
	if must(t, err); onDisk(t, options, "CANCELLED") || !onDisk(t, options, "JUDGED") {
		t.Error("cancelling left its patches, or took others")
	}
	work(t, queue, func(ctx context.Context, bug *report.Report) error {
		if bug.ID == "slow" {
			<-ctx.Done()
		}
		return nil
	})
	if results(t, queue, judged.ID, 0); onDisk(t, options, "JUDGED") {
		t.Error("a finished job's patches can be read")
	}
	servetest.Eventually(t, "a running job's judged patch to go", func() bool { return !onDisk(t, options, "EARLY") })
}

func TestPatchesThatTheFirstReleaseLeftAreErased(t *testing.T) {
	options := tempDatabase(t)
	writeFormat1(t, options.Database, "first",
		fmt.Sprintf("INSERT INTO qtr_task VALUES ('first', 9, '%s'); DELETE FROM qtr_task WHERE number = 9", strings.Repeat("JUDGED", 5000)))
	if data, _ := os.ReadFile(options.Database); !bytes.Contains(data, []byte("JUDGED")) {
		t.Fatal("the fixture has nothing to erase")
	}
	if open(t, options); onDisk(t, options, "JUDGED") {
		t.Error("the patch can still be read")
	}
}

func TestNoCopyOfAPatchStaysAmongThoseThatWait(t *testing.T) {
	options := tempDatabase(t)
	queue := open(t, options)
	random, made := rand.New(rand.NewPCG(3, 4)), tasks(150)
	secret := func(number int) string { return fmt.Sprintf("SECRET%03d", number) }
	for i := range made {
		made[i].Candidates = []api.Candidate{{Diff: strings.Repeat(secret(i), 2+random.IntN(100))}}
	}
	job, err := queue.Submit(t.Context(), made)
	must(t, err)
	for _, number := range random.Perm(len(made)) {
		must(t, queue.store(t.Context(), taskRef{job.ID, number}, made[number].Failed(errors.New("none"))))
		if queue.db.erase(t.Context()); onDisk(t, options, secret(number)) {
			t.Fatalf("patch %d can be read", number)
		}
	}
}
