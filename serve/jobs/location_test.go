package jobs

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestPostgresForms(t *testing.T) {
	for _, location := range []string{
		"postgres://qtr@db/qtr", "postgresql:///qtr", " postgres://db\n", "host=db password=x", "dbname=qtr", " host = db",
		"service=qtr", "sslrootcert=/etc/ca.pem host=db", "host=/run/postgresql", "connect_timeout=5\nuser=qtr",
	} {
		if !IsPostgres(location) {
			t.Errorf("%q is not taken for PostgreSQL", location)
		}
	}
}

func TestNoFileIsNamedAfterAnAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"mysql://qtr:hunter2@db/qtr", "postgres://qtr:hunter2@:x/%", "postgres:/qtr:hunter2@db/qtr", "POSTGRES://qtr:hunter2@db",
		"qtr:hunter2@db/qtr", "qtr:hunter2@tcp(db)/qtr", "qtr@db/qtr", "db:5432/qtr", "jdbc:postgresql:qtr?password=hunter2",
		"Host=db;Username=qtr;Password=hunter2", "host=db;password=hunter2", "host=db password='hunter2", `"host=db password=hunter2"`,
		"PGPASSWORD=hunter2", "sqlite:jobs.db", "file:jobs.db?mode=rwc", ":memory:", "~/jobs.db", " ",
	} {
		if _, err := Open(t.Context(), Options{Database: location}); !errors.Is(err, errLocation) {
			t.Errorf("%s: %v", location, err)
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestOddFileNames(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("12:30.db", nil, 0o600))
	for _, location := range []string{"run=3.db", "day=2/jobs.db", "./host=a.db", "12:30.db"} {
		must(t, open(t, Options{Database: location}).Close())
		if info, err := os.Stat(location); err != nil || info.Size() == 0 {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	content := strings.Repeat("some notes\n", 20)
	must(t, os.WriteFile("notes.txt", []byte(content), 0o644))
	if _, err := Open(t.Context(), Options{Database: "notes.txt"}); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("got %v", err)
	}
	if kept, _ := os.ReadFile("notes.txt"); string(kept) != content {
		t.Error("it was changed")
	}
}
