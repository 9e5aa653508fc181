package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A user is the environment of whoever runs qtr.
type user map[string]string

func newUser(environ []string) user {
	u := user{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		u[name] = value
	}
	if home := u["HOME"]; !filepath.IsAbs(home) || filepath.Clean(home) == "/" {
		u["HOME"] = "/home/user"
	}
	u["HOME"] = filepath.Clean(u["HOME"])
	u["PATH"] = cmp.Or(u["PATH"], "/usr/local/bin:/usr/bin:/bin")
	return u
}

func (u user) inHome(path string) string { return filepath.Join(u["HOME"], path) }

// folder returns the folder that a variable names, or else its usual place in the home folder.
func (u user) folder(variable, usual string) string { return cmp.Or(u[variable], u.inHome(usual)) }

func (u user) lookPath(program string) string {
	for _, dir := range filepath.SplitList(u["PATH"]) {
		path := filepath.Join(dir, program)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// goSetting reads a setting as "go env" would, which itself writes to the home folder.
func (u user) goSetting(name string) string {
	file := cmp.Or(u["GOENV"], filepath.Join(u.folder("XDG_CONFIG_HOME", ".config"), "go", "env"))
	return cmp.Or(u[name], setting(file, name))
}

// setting reads a value from a file of "name = value" lines.
func setting(file, name string) string {
	data, _ := os.ReadFile(file) // A missing file sets nothing.
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// toolchainVariables name a toolchain's folder, which is mounted.
var toolchainVariables = []string{
	"JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "GOROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT",
	"RUSTUP_HOME", "NVM_DIR", "VOLTA_HOME", "ASDF_DATA_DIR",
}

// plainVariables are passed on, as they choose how tests run and hold no secret.
var plainVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "CI", "PYTHONPATH", "PYENV_VERSION",
	"RUSTUP_TOOLCHAIN", "CGO_ENABLED", "GOTOOLCHAIN", "GOEXPERIMENT", "CC", "CXX", "LD_LIBRARY_PATH",
}

// variables returns what every command is given.
func (u user) variables() map[string]string {
	variables := map[string]string{
		"TERM": "dumb", "NO_COLOR": "1", "PYTHONHASHSEED": "0", "GOPROXY": "off", "CARGO_NET_OFFLINE": "true",
	}
	for _, name := range slices.Concat(plainVariables, toolchainVariables) {
		if u[name] != "" {
			variables[name] = u[name]
		}
	}
	if flags := u.goSetting("GOFLAGS"); flags != "" {
		variables["GOFLAGS"] = flags
	}
	return variables
}

// IsCredential reports whether a file or folder of this name exists to hold credentials.
func IsCredential(name string) bool { return credential().MatchString(name) }

var credential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.env(?:\.(?:\w+\.)?(?:local|prod|production|staging|dev|development|secrets?))?|\.envrc|[._]netrc|\.?npmrc|\.pypirc|` +
		`\.git-credentials|\.pgpass|\.?condarc|pip\.conf|settings-security\.xml|credentials(?:\.toml)?|\.ssh|\.aws|\.gnupg|\.kube|id_(?:rsa|dsa|ecdsa|ed25519))$`)
})
