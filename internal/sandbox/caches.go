package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	account "os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const mavenSettings = "settings.xml"

// A cache is a folder of packages or build results that a tool must be able to write to.
// Each cell has its own layer over the user's.
type cache struct {
	source string
	// place is where the tool finds it, inside the home folder.
	place string
}

// original is where a sandbox without overlays shows the user's cache.
func (c cache) original() string { return filepath.Join("/caches", c.place) }

// addCaches adds the caches of the tools that the project or the command uses.
func (p *Project) addCaches(tree string) {
	u := p.sandbox.user
	uses := func(program string, manifests ...string) bool {
		return slices.Contains(words(p.script), program) ||
			slices.ContainsFunc(manifests, func(name string) bool { return holds(tree, name) || holds(tree, "*/"+name) })
	}
	add := func(source, place string) {
		if resolved, err := filepath.EvalSymlinks(source); err == nil && filepath.IsAbs(resolved) {
			p.caches = append(p.caches, cache{resolved, place})
		}
	}
	if uses("go", "go.mod", "go.work") {
		add(cmp.Or(u.goSetting("GOCACHE"), filepath.Join(u.folder("XDG_CACHE_HOME", ".cache"), "go-build")), goBuildCache)
		gopath, _, _ := strings.Cut(cmp.Or(u.goSetting("GOPATH"), u.inHome("go")), string(filepath.ListSeparator))
		modules := cmp.Or(u.goSetting("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod"))
		if exists(modules) {
			p.view.add(modules)
			p.variables["GOMODCACHE"] = modules
			p.hidden = append(p.hidden, filepath.Join(modules, "cache", "vcs")) // Its clones keep their addresses, tokens and all.
		}
	}
	if uses("mvn", "pom.xml") {
		add(u.mavenRepository(), ".m2/repository")
		add(u.inHome(".m2/wrapper"), ".m2/wrapper")
	}
	if uses("gradle", "build.gradle*", "settings.gradle*") {
		for _, name := range []string{"caches/modules-2", "wrapper", "jdks"} {
			add(filepath.Join(u.folder("GRADLE_USER_HOME", ".gradle"), name), ".gradle/"+name)
		}
	}
	if uses("cargo", "Cargo.toml") {
		for _, name := range []string{"registry", "git"} {
			add(filepath.Join(u.folder("CARGO_HOME", ".cargo"), name), ".cargo/"+name)
		}
	}
}

const goBuildCache = ".cache/go-build"

// mavenRepository finds the local repository. Java takes the home folder from the account, whatever $HOME says.
func (u user) mavenRepository() string {
	if match := regexp.MustCompile(`-Dmaven\.repo\.local=(\S+)`).FindStringSubmatch(u["MAVEN_OPTS"]); match != nil {
		return match[1]
	}
	home := u["HOME"]
	if current, err := account.Current(); err == nil && !exists(u.inHome(".m2")) {
		home = current.HomeDir
	}
	settings, _ := os.ReadFile(filepath.Join(home, ".m2", mavenSettings)) // Most users have none.
	settings = regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAll(settings, nil)
	if match := regexp.MustCompile(`<localRepository>\s*([^<]*?)\s*<`).FindSubmatch(settings); match != nil {
		return strings.ReplaceAll(string(match[1]), "${user.home}", home)
	}
	return filepath.Join(home, ".m2", "repository")
}

// imitate fills dir with the cache's files, where no overlay can show them. A file that its tool never rewrites
// becomes a link. In the sandbox, where a link leads to a read-only mount, that is all but locks and indexes.
func (c cache) imitate(dir string, confined bool) error {
	return filepath.WalkDir(c.source, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // The user's tools may be changing the cache.
		}
		inside := strings.TrimPrefix(path, c.source)
		target := filepath.Join(dir, inside)
		isState := slices.Contains([]string{".lock", ".lck", ".bin", ".txt", ".properties", ".repositories"}, filepath.Ext(path))
		switch {
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		case !entry.Type().IsRegular():
			return nil
		case confined && !isState:
			return os.Symlink(filepath.Join(c.original(), inside), target)
		case c.place == goBuildCache && strings.HasSuffix(path, "-d"):
			return os.Symlink(path, target)
		}
		if err := CopyFile(target, path); !os.IsNotExist(err) && !os.IsPermission(err) {
			return err
		}
		return nil
	})
}
