package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"qtr/internal/text"
)

// exchange is the folder, in a cell's home, for files that are no part of the project.
const exchange = ".qtr"

// A Cell is a copy of the project and a home folder: all that a command can write to.
// Its methods take names that start with [Tree] or [Exchange]. It is not safe for concurrent use.
type Cell struct {
	project *Project
	dir     string
	// image is what the cell was last reset to, and stamps describe its files as they were then.
	image  *Image
	stamps map[string]stamp
}

// The folders of a cell that callers read and write.
const (
	Tree     = "tree/"
	Exchange = "home/" + exchange + "/"
)

func (c *Cell) tree() string            { return filepath.Join(c.dir, "tree") }
func (c *Cell) home() string            { return filepath.Join(c.dir, "home") }
func (c *Cell) layer(each cache) string { return filepath.Join(c.dir, "layers", each.place) }

// passing holds what lasts for one command.
func (c *Cell) passing() string { return c.dir + ".tmp" }

// Path returns the path at which a command finds a file of the cell, or the folder "home".
func (c *Cell) Path(name string) string {
	top, rest, _ := strings.Cut(name, "/")
	switch {
	case !c.project.sandbox.Confined():
		return filepath.Join(c.dir, name)
	case top == "home":
		return filepath.Join(c.project.view.home, rest)
	}
	return filepath.Join(c.project.dir, rest)
}

// An Image is a cell that no longer changes.
type Image struct {
	dir   string
	files map[string]fs.FileMode
	// names are sorted, so that a folder comes before what is in it.
	names []string
}

// Freeze turns the cell into an image. The cell must not be used again.
func (c *Cell) Freeze() (*Image, error) {
	image := &Image{dir: c.dir, files: map[string]fs.FileMode{}}
	err := c.walk(func(name string, entry fs.DirEntry) error {
		if kind := entry.Type(); kind.IsDir() || kind.IsRegular() || kind == fs.ModeSymlink {
			image.files[name] = kind
		}
		return nil
	})
	// Links stand for all of Go's build cache, which is huge. Later runs need only those that this one followed.
	var unused []string
	links := 0
	for name, kind := range image.files {
		if kind == fs.ModeSymlink && strings.HasPrefix(name, "layers/"+goBuildCache+"/") {
			if links++; !wasFollowed(filepath.Join(c.dir, name)) {
				unused = append(unused, name)
			}
		}
	}
	if len(unused) < links { // Otherwise the file system does not tell.
		for _, name := range unused {
			delete(image.files, name)
		}
	}
	image.names = slices.Sorted(maps.Keys(image.files))
	return image, err
}

// Reset makes the cell equal to the image. It copies only what differs since the last time.
func (c *Cell) Reset(image *Image) error {
	if c.image != image {
		c.image, c.stamps = image, map[string]stamp{}
	}
	if err := makeFolders(c.dir); err != nil {
		return err
	}
	kept := make(map[string]bool, len(image.names))
	err := c.walk(func(name string, entry fs.DirEntry) error {
		kind, wanted := image.files[name]
		if kept[name] = wanted && kind == entry.Type() && (kind.IsDir() || c.isUnchanged(name)); kept[name] {
			return nil
		}
		removeAll(filepath.Join(c.dir, name))
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range image.names {
		if !kept[name] {
			target := filepath.Join(c.dir, name)
			if err := copyEntry(target, filepath.Join(image.dir, name), image.files[name]); err != nil {
				return err
			}
			c.stamps[name] = stampOf(target)
		}
	}
	return nil
}

func (c *Cell) isUnchanged(name string) bool {
	was, known := c.stamps[name]
	return known && was == stampOf(filepath.Join(c.dir, name))
}

// walk visits the cell's files by name. It reopens the folders that a command has locked.
func (c *Cell) walk(visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == c.dir {
			return err
		}
		if entry.IsDir() {
			unlock(path, entry)
		}
		return visit(path[len(c.dir)+1:], entry)
	})
}

// Written lists the regular files with this extension that are new or changed since the cell was reset.
func (c *Cell) Written(extension string) ([]string, error) {
	var names []string
	err := c.walk(func(name string, entry fs.DirEntry) error {
		switch {
		case entry.IsDir() && (name == "layers" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type().IsRegular() && path.Ext(name) == extension && !c.isUnchanged(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// ErrUnsafePath is wrapped by the error for a name that leads through "..", a link or ".git".
var ErrUnsafePath = errors.New("a patch may not write there")

// place returns the path of a file that may be written, and makes the folders around it.
func (c *Cell) place(name string) (string, error) {
	_, shown, _ := strings.Cut(name, "/")
	parts, at := strings.Split(name, "/"), c.dir
	for i, part := range parts {
		at = filepath.Join(at, part)
		info, err := os.Lstat(at)
		isLast := i == len(parts)-1
		switch {
		case !filepath.IsLocal(part) || strings.EqualFold(part, ".git"):
			return "", fmt.Errorf("%s leads through %q: %w", shown, part, ErrUnsafePath)
		case err == nil && (isLast && info.IsDir() || !isLast && !info.IsDir()):
			return "", fmt.Errorf("%s leads through a link, or mistakes a file for a folder: %w", shown, ErrUnsafePath)
		case err != nil && !isLast:
			if err := os.Mkdir(at, 0o755); err != nil {
				return "", err
			}
		}
	}
	delete(c.stamps, name)
	return at, nil
}

// neverRead is the access time that Write gives a file.
var neverRead = time.Unix(1_000_000_000, 0)

// Write replaces or creates a file, or removes it if data is nil. It follows no link.
func (c *Cell) Write(name string, data []byte) error {
	at, err := c.place(name)
	if err != nil {
		return err
	}
	mode, modified := fs.FileMode(0o644), time.Now()
	if old, err := os.Lstat(at); err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
		// Python tells a stale cache by the source's size and whole seconds.
		if old.ModTime().Unix() == modified.Unix() {
			modified = modified.Add(time.Second)
		}
	} else if strings.HasPrefix(string(data[:min(2, len(data))]), "#!") {
		mode = 0o755
	}
	if err := os.Remove(at); data == nil || err != nil && !os.IsNotExist(err) {
		return ignoreMissing(err)
	}
	if err := os.WriteFile(at, data, mode); err != nil {
		return err
	}
	return os.Chtimes(at, neverRead, modified)
}

func ignoreMissing(err error) error {
	if os.IsNotExist(err) {
		return nil
	}
	return err
}

// WasRead reports whether a file has been read since Write. Some file systems do not record that.
func (c *Cell) WasRead(name string) bool {
	return accessTime(filepath.Join(c.dir, name)).After(neverRead)
}

// Read returns a regular file of the cell, of at most [MaxOutput] bytes.
func (c *Cell) Read(name string) ([]byte, error) {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return text.ReadAll(file, MaxOutput)
}
