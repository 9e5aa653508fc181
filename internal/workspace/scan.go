package workspace

import (
	"context"
	"slices"
)

// Scan gives visit the bytes of each of the paths that is a regular file of at most maxBytes, in order, until it
// returns false. Unlike Read, it starts few git processes for many files, and remembers no content.
func (s *Snapshot) Scan(ctx context.Context, paths []string, maxBytes int64, visit func(path string, data []byte) bool) error {
	const atOnce = 200
	for some := range slices.Chunk(paths, atOnce) {
		entries, err := s.look(ctx, some...)
		if err != nil {
			return err
		}
		var names []string
		var wanted []entry
		for i, e := range entries {
			if e.kind == regular && e.size <= maxBytes {
				names, wanted = append(names, some[i]), append(wanted, e)
			}
		}
		contents, err := s.store.read(ctx, wanted)
		if err != nil {
			return err
		}
		for i, data := range contents {
			if !visit(names[i], data) {
				return nil
			}
		}
	}
	return ctx.Err()
}
