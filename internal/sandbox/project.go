package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// A Project is a folder of source with the command that tests it. It is safe for concurrent use.
type Project struct {
	sandbox *Sandbox
	// dir is the user's folder, and scratch holds the cells.
	dir, scratch, script string
	hold                 *os.File
	view                 *view
	caches               []cache
	hidden               []string
	variables            map[string]string
	cells                atomic.Int64
}

// Open prepares to run a shell command on copies of dir. It calls fill to make the first copy, in an empty folder,
// and returns the cell that holds it. The caller closes the project.
func (s *Sandbox) Open(dir, script string, fill func(tree string) error) (_ *Project, _ *Cell, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, nil, err
	}
	p := &Project{sandbox: s, dir: dir, script: script, view: newView(s.user, dir, script), variables: s.user.variables()}
	if p.scratch, p.hold, err = newScratch(); err != nil {
		return nil, nil, err
	}
	first, err := p.furnish(fill)
	if err != nil {
		p.Close()
		return nil, nil, err
	}
	return p, first, nil
}

// Close removes the cells.
func (p *Project) Close() {
	removeAll(p.scratch)
	_ = p.hold.Close()
}

// standIns are the files that a sandbox shows in place of the machine's.
var standIns = map[string]string{
	"empty": "", mavenSettings: "<settings/>\n", "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}

func (p *Project) furnish(fill func(tree string) error) (*Cell, error) {
	cell := p.NewCell()
	telemetry := filepath.Join(cell.home(), ".config", "go", "telemetry")
	if err := makeFolders(cell.tree(), telemetry, filepath.Join(cell.home(), exchange)); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(telemetry, "mode"), []byte("off"), 0o600); err != nil {
		return nil, err
	}
	for name, text := range standIns {
		if err := os.WriteFile(filepath.Join(p.scratch, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	if err := fill(cell.tree()); err != nil {
		return nil, err
	}
	p.addCaches(cell.tree())
	p.hidden = append(p.hidden, p.view.credentials()...)
	if !p.sandbox.Confined() {
		return cell, p.furnishUnconfined(cell)
	}
	return cell, nil
}

// furnishUnconfined links what a sandbox would mount. The cells share one copy of each cache.
func (p *Project) furnishUnconfined(cell *Cell) error {
	links := map[string]string{}
	for _, each := range p.caches {
		shared := filepath.Join(p.scratch, "caches", each.place)
		if err := each.imitate(shared, false); err != nil {
			return err
		}
		links[filepath.Join(cell.home(), each.place)] = shared
	}
	for _, path := range p.view.paths {
		if inside, ok := strings.CutPrefix(path, p.dir+"/"); ok {
			links[filepath.Join(cell.tree(), inside)] = path
		} else if inside, ok := strings.CutPrefix(path, p.view.home+"/"); ok {
			links[filepath.Join(cell.home(), inside)] = path
		}
	}
	for link, target := range links {
		if err := makeFolders(filepath.Dir(link)); err != nil {
			return err
		}
		if err := os.Symlink(target, link); err != nil && !os.IsExist(err) {
			return err
		}
	}
	for _, mount := range p.sandbox.options.Mounts {
		if inside, ok := strings.CutPrefix(mount, p.dir+"/"); ok {
			if err := copyAll(filepath.Join(cell.tree(), inside), mount); err != nil {
				return err
			}
		}
	}
	return nil
}

// NewCell returns a cell that is empty until it is reset.
func (p *Project) NewCell() *Cell {
	return &Cell{project: p, dir: filepath.Join(p.scratch, strconv.FormatInt(p.cells.Add(1), 10))}
}

// Variable returns the value that commands get for a variable.
func (p *Project) Variable(name string) string { return p.environment()[name] }

func (p *Project) environment() map[string]string {
	variables := maps.Clone(p.variables)
	for _, variable := range p.sandbox.options.Pass {
		name, value, given := strings.Cut(variable, "=")
		if !given {
			value, given = p.sandbox.user[name]
		}
		if given {
			variables[name] = value
		}
	}
	return variables
}

// Fingerprint changes with what a command sees beside the source: the variables, the mounts and, as far as
// their folders' dates show it, the installed programs and libraries.
func (p *Project) Fingerprint() string {
	var text strings.Builder
	fmt.Fprintln(&text, p.dir, p.script, p.environment(), p.sandbox.Confined(), p.sandbox.options.Memory, p.caches)
	note := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, dir := range slices.Concat(p.view.paths, []string{"/usr/local"}, filepath.SplitList(p.variables["PATH"])) {
		for _, pattern := range []string{".", "lib/python*/*-packages", "python*/*-packages", "versions/*/lib/python*/site-packages"} {
			for _, path := range glob(dir, pattern) {
				note(path)
			}
		}
	}
	for _, mount := range p.sandbox.options.Mounts {
		_ = filepath.WalkDir(mount, func(path string, _ fs.DirEntry, _ error) error { note(path); return nil })
	}
	return text.String()
}
