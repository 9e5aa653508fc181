package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A mount is bubblewrap's arguments for one path, which comes last.
type mount []string

func (m mount) path() string { return m[len(m)-1] }

// arguments returns the command line that starts a sandbox around the cell.
func (c *Cell) arguments() ([]string, error) {
	p := c.project
	temporary, shared := filepath.Join(c.passing(), "tmp"), filepath.Join(c.passing(), "shm")
	mounts := []mount{
		{"--proc", "/proc"}, {"--dev", "/dev"}, {"--bind", shared, "/dev/shm"}, {"--bind", temporary, "/tmp"}, {"--bind", temporary, "/var/tmp"},
		{"--ro-bind", filepath.Join(p.scratch, "hosts"), "/etc/hosts"},
	}
	shown := slices.Concat(p.view.paths, p.sandbox.options.Mounts)
	for _, path := range shown {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" && strings.HasPrefix(strings.TrimPrefix(target, "/"), "usr/") {
			mounts = append(mounts, mount{"--symlink", target, path})
		} else {
			mounts = append(mounts, mount{"--ro-bind", path, path})
		}
	}
	mounts = append(mounts, mount{"--bind", c.home(), p.view.home}, mount{"--bind", c.tree(), p.dir})
	folders := []string{temporary, shared}
	for _, each := range p.caches {
		place, work := filepath.Join(p.view.home, each.place), filepath.Join(c.passing(), "work", each.place)
		folders = append(folders, c.layer(each), work)
		if p.sandbox.hasOverlay() {
			mounts = append(mounts, mount{"--overlay-src", each.source, "--overlay", c.layer(each), work, place})
			continue
		}
		if !exists(c.layer(each)) {
			if err := each.imitate(c.layer(each), true); err != nil {
				return nil, err
			}
		}
		mounts = append(mounts, mount{"--bind", c.layer(each), place}, mount{"--ro-bind", each.source, each.original()})
	}
	mounts = append(mounts, p.masks(shown)...)
	// A folder must be mounted before what is in it.
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(a.path()) - len(b.path()) })
	last := mount{"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", p.dir}
	return slices.Concat([]string{p.sandbox.bubblewrap}, p.sandbox.isolation, slices.Concat(append(mounts, last)...)), makeFolders(folders...)
}

// masks cover the credentials and sockets among the shown paths, but for those that the user mounted by name.
func (p *Project) masks(shown []string) []mount {
	var mounts []mount
	masked, secrets := map[string]bool{}, p.secrets()
	for _, dir := range shown {
		realDir, err := filepath.EvalSymlinks(dir)
		if err != nil || filepath.Dir(dir) == "/" && realDir != dir {
			continue
		}
		for _, secret := range secrets {
			path := dir + strings.TrimPrefix(secret.path, realDir)
			if !within(secret.path, realDir) || masked[path] || slices.Contains(p.sandbox.options.Mounts, path) {
				continue
			}
			masked[path] = true
			switch {
			case secret.isDir:
				mounts = append(mounts, mount{"--tmpfs", path, "--remount-ro", path})
			case filepath.Base(path) == mavenSettings:
				mounts = append(mounts, mount{"--ro-bind", filepath.Join(p.scratch, mavenSettings), path})
			default:
				mounts = append(mounts, mount{"--ro-bind", filepath.Join(p.scratch, "empty"), path})
			}
		}
	}
	return mounts
}

// A secret is a file, folder or socket to cover, by its path without links.
type secret struct {
	path  string
	isDir bool
}

func (p *Project) secrets() []secret {
	var found []secret
	for _, path := range slices.Concat(p.hidden, sockets()) {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		if info, err := os.Stat(resolved); err == nil && info.Mode()&fs.ModeDevice == 0 {
			found = append(found, secret{resolved, info.IsDir()})
		}
	}
	return found
}
