package change

import "qtr/data/patch"

// Classify returns what a [Change] would hold of one file of a patch: its RepositoryPath,
// its Role, and whether it is of a kind that rides along with a fix.
func Classify(written patch.File) (path string, role Role, rides bool) {
	p := newPart(written)
	return p.RepositoryPath, p.Role, p.rides
}
