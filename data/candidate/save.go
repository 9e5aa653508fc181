package candidate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"qtr/internal/atomicfile"
)

// Save writes the candidate's diff below dir. It never replaces a file: a name that other
// contents or another candidate have taken gets a number. It is not safe for concurrent use.
func (s *Set) Save(c *Candidate, dir string) error {
	diff, err := s.Diff(c)
	if err != nil {
		return err
	}
	if s.nextNumber == nil {
		s.nextNumber = map[string]int{}
	}
	wanted := filepath.Join(dir, strings.TrimSuffix(c.Name, ".gz"))
	for {
		path := wanted
		if s.nextNumber[wanted]++; s.nextNumber[wanted] > 1 {
			extension := filepath.Ext(wanted)
			path = fmt.Sprintf("%s~%d%s", strings.TrimSuffix(wanted, extension), s.nextNumber[wanted], extension)
		}
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return atomicfile.WriteBytes(path, diff)
		case err != nil:
			return err
		case info.Mode().IsRegular() && info.Size() == int64(len(diff)):
			if there, err := os.ReadFile(path); err == nil && bytes.Equal(there, diff) {
				return nil // An earlier run saved it.
			}
		}
	}
}
