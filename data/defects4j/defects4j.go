// Package defects4j reads the Defects4J benchmark, from a checkout or from its public repository.
package defects4j

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"qtr/data/patch"
	"qtr/data/report"
	"qtr/internal/cache"
	"qtr/internal/sheet"
	"qtr/internal/text"
	"qtr/internal/web"
)

const publicRepository = "https://raw.githubusercontent.com/rjust/defects4j/ca4a0ef98686bcd375336b1066acd6a54e875e34"

// Projects lists the benchmark's projects as it spells them.
var Projects = []string{
	"Chart", "Cli", "Closure", "Codec", "Collections", "Compress", "Csv", "Gson", "JacksonCore",
	"JacksonDatabind", "JacksonXml", "Jsoup", "JxPath", "Lang", "Math", "Mockito", "Time",
}

// Project returns the benchmark's spelling of a project name in any letter case, or "".
func Project(name string) string {
	for _, project := range Projects {
		if strings.EqualFold(project, name) {
			return project
		}
	}
	return ""
}

// A Bug is a row of a project's list of bugs.
type Bug struct {
	Project string
	Number  int
	// TrackerID and URL are empty for the few bugs that have no report.
	TrackerID, URL string
	// Fixed is the revision that fixes the bug.
	Fixed      string
	Deprecated bool
}

// ID returns the name by which papers know the bug, such as "Lang-7".
func (b Bug) ID() string { return fmt.Sprintf("%s-%d", b.Project, b.Number) }

// A Source is the folder of a checkout, or the address of a copy of the repository's files.
type Source string

// DefaultSource returns $DEFECTS4J_HOME, $D4J_HOME or else the public repository at a pinned commit.
func DefaultSource() Source {
	return Source(cmp.Or(os.Getenv("DEFECTS4J_HOME"), os.Getenv("D4J_HOME"), publicRepository))
}

// Bugs returns a project's active bugs, then its deprecated ones.
func (s Source) Bugs(ctx context.Context, project string) ([]Bug, error) {
	active, err := s.list(ctx, project, "active-bugs.csv")
	if err != nil {
		return nil, err
	}
	deprecated, err := s.list(ctx, project, "deprecated-bugs.csv")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, bug := range deprecated {
		bug.Deprecated = true
		active = append(active, bug)
	}
	return active, nil
}

func (s Source) list(ctx context.Context, project, name string) ([]Bug, error) {
	data, err := s.read(ctx, project, name, "bug.id")
	if err != nil {
		return nil, err
	}
	var bugs []Bug
	for row, err := range sheet.Read(project+"/"+name, bytes.NewReader(data), "bug.id", "report.id", "report.url", "revision.id.fixed") {
		if err != nil {
			return nil, err
		}
		cell := func(column string) string {
			if value := strings.TrimSpace(row.Cells[column]); value != "UNKNOWN" {
				return value
			}
			return ""
		}
		number, err := strconv.Atoi(cell("bug.id"))
		if err != nil {
			return nil, cmp.Or(row.Err, row.Errorf("%q is not a bug's number", cell("bug.id")))
		}
		bugs = append(bugs, Bug{Project: project, Number: number, TrackerID: cell("report.id"), URL: cell("report.url"), Fixed: cell("revision.id.fixed")})
	}
	return bugs, nil
}

// FailingTests returns the tests that expose a bug, or none if the source lacks them.
func (s Source) FailingTests(ctx context.Context, bug Bug) ([]report.FailingTest, error) {
	name := fmt.Sprintf("trigger_tests/%d", bug.Number)
	data, err := s.read(ctx, bug.Project, name, "")
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(bytes.TrimSpace(data)) == 0) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return report.ReadTests(bug.Project+"/"+name, bytes.NewReader(data))
}

// Fix returns the developers' fix. The benchmark stores it backwards, as the patch that brings the bug.
func (s Source) Fix(ctx context.Context, bug Bug) (*patch.Patch, error) {
	return s.reversed(ctx, bug, "src")
}

// TestChange returns what the fixing commit did to the tests.
func (s Source) TestChange(ctx context.Context, bug Bug) (*patch.Patch, error) {
	return s.reversed(ctx, bug, "test")
}

func (s Source) reversed(ctx context.Context, bug Bug, part string) (*patch.Patch, error) {
	name := fmt.Sprintf("patches/%d.%s.patch", bug.Number, part)
	data, err := s.read(ctx, bug.Project, name, "")
	if err != nil {
		return nil, err
	}
	stored, err := patch.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", bug.Project, name, err)
	}
	return stored.Reverse(), nil
}

const fetched = cache.Store("defects4j")

// read returns a project's file, which must start with opening. A missing one gives fs.ErrNotExist.
func (s Source) read(ctx context.Context, project, name, opening string) (data []byte, err error) {
	path := "framework/projects/" + project + "/" + name
	base, notRemote := web.ParseURL(string(s))
	key := cache.Key(string(s), path)
	if notRemote != nil {
		data, err = os.ReadFile(filepath.Join(string(s), path))
	} else if stored, ok := fetched.Get(key); ok {
		return stored, nil
	} else if data, err = (web.Client{}).Get(ctx, base.JoinPath(path).String(), nil); web.Status(err) == http.StatusNotFound {
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err == nil {
		data, err = text.ReadAll(text.NewSourceReader(bytes.NewReader(data)), report.MaxBytes)
	}
	if err != nil {
		return nil, err
	}
	// A proxy's login page arrives with status 200, and must not be cached.
	if !bytes.HasPrefix(data, []byte(opening)) || bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return nil, fmt.Errorf("%s is not the Defects4J file that belongs there", path)
	}
	if notRemote == nil {
		fetched.Put(key, data)
	}
	return data, nil
}
