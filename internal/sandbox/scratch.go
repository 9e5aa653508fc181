package sandbox

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const scratchPrefix = "qtr-cells-"

// newScratch makes a temporary folder, which is in use for as long as the returned file is open.
// It first removes those that killed programs left, since they hold private code.
func newScratch() (string, *os.File, error) {
	for _, dir := range glob(os.TempDir(), scratchPrefix+"*") {
		// A folder that was only just made may not be held yet.
		var status unix.Stat_t
		if unix.Lstat(dir, &status) != nil || int(status.Uid) != os.Getuid() || status.Mode&unix.S_IFMT != unix.S_IFDIR ||
			time.Since(time.Unix(status.Mtim.Unix())) < time.Minute {
			continue
		}
		if held, err := hold(dir); err == nil {
			removeAll(dir)
			_ = held.Close()
		}
	}
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return "", nil, err
	}
	held, err := hold(dir)
	if err != nil {
		removeAll(dir)
	}
	return dir, held, err
}

func hold(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
