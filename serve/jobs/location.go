package jobs

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"
)

// errLocation does not quote the location, which may hold a password.
var errLocation = errors.New("cannot read its address; give a file such as ./jobs.db, " +
	"or PostgreSQL as postgres://USER:PASSWORD@HOST:PORT/NAME or 'host=HOST user=USER password=PASSWORD dbname=NAME'")

var (
	// postgresForms are a URL, and key=value settings with one of libpq's main keys.
	postgresForms = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^\s*(postgres(ql)?://|(\w+\s*=.*\s)?(host|hostaddr|port|dbname|database|user|password|passfile|service|sslmode)\s*=)`)
	})
	// otherForms are other programs' ways to name a database, mistyped ones, and a ~ that no shell expanded.
	otherForms = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(~/|[^/]*([:@]|\b(pg)?(host|server|source|dbname|database|user|password|pwd)\s*=))`)
	})
)

// IsPostgres tells whether a location names a PostgreSQL database.
func IsPostgres(location string) bool { return postgresForms().MatchString(location) }

// isFile tells whether a location may be taken for a path. One that exists may, however it looks.
func isFile(location string) bool {
	if _, err := os.Stat(location); err == nil {
		return true
	}
	return strings.TrimSpace(location) != "" && !strings.Contains(location, "://") && !otherForms().MatchString(location)
}
