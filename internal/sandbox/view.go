package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths are what programs need of the machine. Of /etc that is little: it also holds keys and passwords.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/services", "/etc/protocols",
	"/etc/localtime", "/etc/timezone", "/etc/os-release", "/etc/mime.types", "/etc/fonts", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
	"/etc/pki/ca-trust", "/etc/pki/java", "/etc/crypto-policies", "/etc/java*", "/etc/maven", "/etc/m2.conf", "/etc/python*",
}

// homeToolchains are where version managers and installers keep programs and libraries.
var homeToolchains = []string{
	".pyenv", ".rustup", ".nvm", ".volta", ".asdf", ".sdkman/candidates", ".jdks", ".virtualenvs", ".local/lib",
	".local/share/uv/python", ".local/share/mise/installs", ".local/share/pipx/venvs", ".local/share/virtualenvs",
	".cache/pypoetry/virtualenvs", ".cache/node/corepack",
}

// usualPrograms may be links from the PATH into a toolchain that is elsewhere.
var usualPrograms = []string{"go", "java", "mvn", "gradle", "python", "python3", "pytest", "node", "npm", "cargo"}

// installationMarks tell the folder of a toolchain from any other that has a bin folder.
var installationMarks = []string{"pyvenv.cfg", "conda-meta", "shims", "pkg/tool", "lib/jvm.cfg", "lib/node_modules", "lib/python3*", "lib/maven-core*", "lib/gradle-*", "lib/rustlib"}

// A view is the list of the machine's paths that a command may read.
type view struct {
	home, project string
	paths         []string
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// holds reports whether a path inside dir matches the pattern.
func holds(dir, pattern string) bool { return len(glob(dir, pattern)) > 0 }

func glob(dir, pattern string) []string {
	quoted := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(dir)
	matches, _ := filepath.Glob(filepath.Join(quoted, pattern)) // The patterns are constants.
	return matches
}

func newView(u user, project, script string) *view {
	v := &view{home: u["HOME"], project: project}
	for _, pattern := range systemPaths {
		v.paths = append(v.paths, slices.DeleteFunc(glob("/", pattern), func(path string) bool { return !exists(path) })...)
	}
	for _, path := range homeToolchains {
		v.add(u.inHome(path))
	}
	for _, name := range toolchainVariables {
		v.addInstallation(u[name])
	}
	for _, config := range glob(project, "*/pyvenv.cfg") {
		v.addInstallation(filepath.Dir(config))
	}
	for _, dir := range filepath.SplitList(u["PATH"]) {
		v.addPrograms(dir)
	}
	for _, dir := range filepath.SplitList(u["PYTHONPATH"] + ":" + u["LD_LIBRARY_PATH"]) {
		v.add(dir)
	}
	for _, word := range slices.Concat(usualPrograms, words(script)) {
		if !filepath.IsAbs(word) {
			word = u.lookPath(word)
		}
		v.addProgram(word)
	}
	return v
}

// words splits a shell command roughly, to find the programs that it names.
func words(script string) []string {
	return strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=", r) })
}

// add leaves out a path that would show the home folder, the project or other programs' temporary files.
// A virtual environment is the one part of the project that is mounted rather than copied.
func (v *view) add(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return
	}
	paths := []string{resolved, filepath.Clean(path)}
	for _, path := range paths {
		if within(v.home, path) || within(v.project, path) || within(os.TempDir(), path) || within(path, v.project) && !IsVirtualEnvironment(path) {
			return
		}
	}
	for _, path := range paths {
		if !v.shows(path) {
			v.paths = append(slices.DeleteFunc(v.paths, func(other string) bool { return within(other, path) }), path)
		}
	}
}

// IsVirtualEnvironment reports whether a folder is one of Python's. At the top of a project, it need not be copied.
func IsVirtualEnvironment(dir string) bool { return exists(filepath.Join(dir, "pyvenv.cfg")) }

// shows does not count a folder around the project for a path in it, since the project's copy covers that.
func (v *view) shows(path string) bool {
	return slices.ContainsFunc(v.paths, func(dir string) bool { return within(path, dir) && within(path, v.project) == within(dir, v.project) })
}

func (v *view) addInstallation(dir string) {
	if dir == "" {
		return
	}
	v.add(dir)
	if base := setting(filepath.Join(dir, "pyvenv.cfg"), "home"); base != "" && !v.shows(base) && !IsVirtualEnvironment(filepath.Dir(base)) {
		v.addPrograms(base)
	}
}

// addPrograms adds a folder of programs, with the toolchain around it if there is one.
func (v *view) addPrograms(dir string) {
	parent := filepath.Dir(filepath.Clean(dir))
	isToolchain := slices.ContainsFunc(installationMarks, func(mark string) bool { return holds(parent, mark) })
	if isToolchain && filepath.Base(parent) != ".local" {
		v.addInstallation(parent)
	}
	v.add(dir)
}

func (v *view) addProgram(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if info, _ := os.Stat(resolved); err != nil || info == nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	for _, each := range []string{path, resolved} {
		if dir := filepath.Dir(each); filepath.Base(dir) == "bin" {
			v.addPrograms(dir)
		} else {
			v.add(each)
		}
	}
}

// credentials lists the files in view that hold a toolchain's passwords and tokens.
func (v *view) credentials() []string {
	var found []string
	for _, dir := range append([]string{"/usr/local"}, v.paths...) {
		for _, path := range slices.Concat(glob(dir, "*"), glob(dir, "etc/*"), glob(dir, "conf/*")) {
			if name := filepath.Base(path); IsCredential(name) || name == mavenSettings {
				found = append(found, path)
			}
		}
	}
	return found
}

// sockets lists the paths at which the machine's programs listen. A read-only mount does not stop a connection.
func sockets() []string {
	table, _ := os.ReadFile("/proc/net/unix") // Without /proc there is no bubblewrap either.
	var paths []string
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(line, " /"); ok {
			paths = append(paths, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	return paths
}
