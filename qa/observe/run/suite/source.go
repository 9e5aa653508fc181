package suite

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"qtr/internal/filename"
	"qtr/internal/git"
	"qtr/internal/lang"
	"qtr/internal/sandbox"
)

// A copier makes the copy of a project that strangers' code may see.
type copier struct {
	tree, dir string
	// atCommit says that the source comes from git, and only what git ignores from the folder.
	atCommit bool
	// tracked is nil outside a clone.
	tracked, ignored map[string]bool
	// paths lists the source, without dependencies and build results.
	paths  []string
	digest hash.Hash
}

func copySource(ctx context.Context, tree, dir, commit string) (*copier, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	c := &copier{tree: tree, dir: dir, atCommit: commit != "", digest: sha256.New()}
	isCheckout := filename.Exists(dir, ".git")
	if !isCheckout && !c.atCommit {
		return c, c.copyFolder(ctx, ".", false)
	}
	repo, err := git.Open(ctx, dir)
	if err == nil && isCheckout {
		if c.tracked, err = listFiles(ctx, repo, dir); err == nil {
			c.ignored, err = listFiles(ctx, repo, dir, "--others", "--ignored", "--exclude-standard", "--directory")
		}
	}
	if err == nil && c.atCommit {
		err = c.export(ctx, repo, commit)
	}
	if err == nil && isCheckout {
		err = c.copyFolder(ctx, ".", false)
	}
	return c, err
}

func listFiles(ctx context.Context, repo *git.Repo, dir string, options ...string) (map[string]bool, error) {
	list, err := repo.Output(ctx, nil, append([]string{"-C", dir, "--work-tree=.", "ls-files", "-z"}, options...)...)
	files := map[string]bool{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		files[strings.TrimSuffix(name, "/")] = true
	}
	return files, err
}

// looksSecret matches names that are kept from the sandbox unless git tracks them.
var looksSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\.env\.|\.(env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)$|(^|[._-])(secrets?|credentials?|passwords?|tokens?)($|[._-])|^local[._]|\.local\.`)
})

// isSecret spares the keys that tests bring for themselves, and source code such as token.go that git does not ignore.
func (c *copier) isSecret(name string, isDir, isIgnored bool) bool {
	base := path.Base(name)
	switch isKnown := c.tracked[name] || c.atCommit && !isIgnored; {
	case lang.IsTest(name) && (isKnown || c.tracked == nil):
		return false
	case sandbox.IsCredential(base):
		return !isDir || base != "credentials"
	case isKnown || !isIgnored && (isDir || IsCode(name)):
		return false
	}
	return looksSecret().MatchString(base)
}

// IsCode reports whether a file is in a programming language.
func IsCode(name string) bool {
	return lang.Of(name) != lang.Text && !slices.Contains([]string{".yml", ".yaml", ".toml"}, path.Ext(name))
}

// wantsWhole picks, among the folders that git ignores, those of dependencies and of this source's build results.
func (c *copier) wantsWhole(base string) bool {
	return base == "node_modules" || base == "vendor" || strings.HasSuffix(base, ".egg-info") ||
		!c.atCommit && slices.Contains([]string{"target", "build", "dist", "__pycache__"}, base)
}

// copyFolder copies from the working folder. Of the other files that git ignores, it takes only generated
// code and compiled libraries: the rest is where people keep their private settings.
func (c *copier) copyFolder(ctx context.Context, folder string, isIgnored bool) error {
	entries, err := os.ReadDir(filepath.Join(c.dir, folder))
	if os.IsPermission(err) && folder != "." {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		source, isIgnored := filepath.Join(c.dir, name), isIgnored || c.ignored[name]
		switch {
		case entry.Name() == ".git" || c.isSecret(name, entry.IsDir(), isIgnored) || c.holdsCopy(source):
		case entry.IsDir() && folder == "." && sandbox.IsVirtualEnvironment(source): // The sandbox mounts it.
		case entry.IsDir() && (isIgnored || c.tracked == nil && entry.Name() == "node_modules") && c.wantsWhole(entry.Name()),
			entry.IsDir() && c.atCommit && c.tracked[name]: // A submodule.
			err = c.copyWhole(source)
		case entry.IsDir() && (!isIgnored || entry.Name()[0] != '.' && entry.Name() != "target" && entry.Name() != "build"):
			err = c.copyFolder(ctx, name, isIgnored)
		case entry.IsDir():
		case isIgnored && (IsCode(name) && lang.Of(name) != lang.Script || slices.Contains([]string{".so", ".dylib", ".node", ".a", ".jar"}, path.Ext(name))):
			err = c.copyFile(name, entry, false)
		case !isIgnored && !c.atCommit:
			c.paths = append(c.paths, name)
			err = c.copyFile(name, entry, true)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return err
}

// holdsCopy keeps a temporary folder inside the project from being copied into itself.
func (c *copier) holdsCopy(source string) bool { return strings.HasPrefix(c.tree, source+"/") }

func (c *copier) copyWhole(source string) error {
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git" || sandbox.IsCredential(entry.Name()):
			return nil
		}
		return c.copyFile(path[len(c.dir)+1:], entry, false)
	})
}

// copyFile adds a file to the digest by its content, or else by its size and date. It keeps a file that is there already.
func (c *copier) copyFile(name string, entry fs.DirEntry, byContent bool) error {
	source, target := filepath.Join(c.dir, name), filepath.Join(c.tree, name)
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink || !c.makeFolder(path.Dir(name)) {
		return err
	}
	fmt.Fprintln(c.digest, name, info.Mode(), info.Size())
	if link, isLink := os.Readlink(source); isLink == nil {
		// Without a sandbox, an absolute link would lead back to the user's files.
		if strings.HasPrefix(link, c.dir+"/") {
			link, _ = filepath.Rel(filepath.Dir(source), link)
		}
		fmt.Fprintln(c.digest, link)
		err = os.Symlink(link, target)
	} else if err = sandbox.CopyFile(target, source); err == nil && byContent {
		err = addFile(c.digest, target)
	} else {
		fmt.Fprintln(c.digest, info.ModTime().UnixNano())
	}
	if os.IsExist(err) || os.IsPermission(err) {
		return nil
	}
	return err
}

func addFile(digest io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(digest, file)
	return err
}

// makeFolder reports whether the copy now has this folder, with no link on the way to it.
func (c *copier) makeFolder(name string) bool {
	if name == "." {
		return true
	}
	if !c.makeFolder(path.Dir(name)) {
		return false
	}
	info, err := os.Lstat(filepath.Join(c.tree, name))
	if err != nil {
		return os.Mkdir(filepath.Join(c.tree, name), 0o755) == nil
	}
	return info.IsDir()
}

// export writes the files of a commit. "git archive" would leave out what .gitattributes says, often the tests.
func (c *copier) export(ctx context.Context, repo *git.Repo, commit string) error {
	fmt.Fprintln(c.digest, commit)
	list, err := repo.Output(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return err
	}
	var modes []string
	var objects strings.Builder
	for entry := range strings.SplitSeq(string(list), "\x00") {
		header, name, _ := strings.Cut(entry, "\t")
		isUnsafe := !fs.ValidPath(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
		if fields := strings.Fields(header); len(fields) == 3 && fields[1] == "blob" && !isUnsafe && !c.isSecret(name, false, false) {
			modes, c.paths = append(modes, fields[0]), append(c.paths, name)
			objects.WriteString(fields[2] + "\n")
		}
	}
	return repo.Stream(ctx, strings.NewReader(objects.String()), func(out io.Reader) error {
		contents := bufio.NewReader(out)
		for i, name := range c.paths {
			var id, kind string
			var size int64
			if _, err := fmt.Fscanln(contents, &id, &kind, &size); err != nil {
				return fmt.Errorf("the clone lacks %s at commit %s", name, commit)
			}
			if err := c.write(name, modes[i], io.LimitReader(contents, size)); err != nil {
				return err
			}
			if _, err := contents.Discard(1); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
}

func (c *copier) write(name, gitMode string, content io.Reader) error {
	target, mode := filepath.Join(c.tree, name), fs.FileMode(0o644)
	switch {
	case !c.makeFolder(path.Dir(name)):
		return fmt.Errorf("cannot make the folder of %s", name)
	case gitMode == "120000":
		link, err := io.ReadAll(content)
		return errors.Join(err, os.Symlink(string(link), target))
	case gitMode == "100755":
		mode = 0o755
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	// One date for all files, well before any patch's, keeps build tools from redoing work.
	return errors.Join(err, file.Close(), os.Chtimes(target, time.Time{}, time.Now().Add(-time.Hour).Truncate(24*time.Hour)))
}
