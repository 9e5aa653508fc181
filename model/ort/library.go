package ort

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"qtr/internal/download"
	"qtr/internal/progress"
)

// Version is the release of ONNX Runtime that qtr installs.
const Version = "1.31.1"

// A build says where Microsoft's two packages keep one platform's library, and its SHA-256 in each.
type build struct {
	wheelPlatform, wheelMember, wheelSum string
	npmMember, npmSum                    string
}

var builds = map[string]build{
	"linux/amd64": {
		"manylinux_2_28_x86_64", "libonnxruntime.so." + Version, "fc44112fbe06d7d689c57e11d3862031f64711007e4ee020f8eed5185fd2c1d3",
		"linux/x64/libonnxruntime.so.1", "f19a4da48c4c65e0cdccff82354482f657fa91a3455b66174195b94ca55b0e6f",
	},
	"linux/arm64": {
		"manylinux_2_28_aarch64", "libonnxruntime.so." + Version, "8aa3b76b28c778a2b1dd660d34161adb1d508c9ccd04ff9dc80e26eca5df8467",
		"linux/arm64/libonnxruntime.so.1", "152fb7d2f4f06acc5a38627fbca3e56ba2a9b984cb060d2ac500ac272afbb9ba",
	},
	"darwin/arm64": {
		"macosx_14_0_arm64", "libonnxruntime." + Version + ".dylib", "d586cbe89effc085a09d3341b3cfbd5c322517f9d397aeb20814af21433f2b36",
		"darwin/arm64/libonnxruntime.1.dylib", "9a362365243b56da98a2ad65128a32d6f8066d1f39ce697e0fce997adf0586dc",
	},
}

// FindLibrary returns the ONNX Runtime library without installing anything: $QTR_ORT_LIB,
// the one that a release archive puts in lib/ beside bin/, or the one in the cache.
func FindLibrary() (string, bool) {
	if path := os.Getenv("QTR_ORT_LIB"); path != "" {
		return path, true
	}
	if executable, err := os.Executable(); err == nil {
		executable, _ = filepath.EvalSymlinks(executable)
		bundled := filepath.Join(filepath.Dir(executable), "..", "lib", "qtr", "libonnxruntime")
		if _, err := os.Stat(bundled); err == nil {
			return bundled, true
		}
	}
	build := builds[platform]
	file, ok := download.Find(build.wheelSum, build.npmSum)
	return file.Path, ok
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

// Library is FindLibrary, but installs the library through the user's pip or npm if there is none.
func Library(ctx context.Context) (string, error) {
	if path, ok := FindLibrary(); ok {
		return path, nil
	}
	build, ok := builds[platform]
	if !ok {
		return "", fmt.Errorf("qtr cannot install ONNX Runtime for %s; set QTR_ORT_LIB to its library", platform)
	}
	var failures []string
	for _, fetch := range []func(context.Context, io.Writer) error{build.fromWheel, build.fromNPM} {
		file, err := download.Get(ctx, []string{build.wheelSum, build.npmSum}, func(w io.Writer) error { return fetch(ctx, w) })
		if err == nil {
			return file.Path, nil
		}
		if ctx.Err() != nil || errors.Is(err, download.ErrCache) {
			return "", cmp.Or(ctx.Err(), err)
		}
		failures = append(failures, err.Error())
	}
	return "", fmt.Errorf("cannot install ONNX Runtime %s (%s); it needs a network and pip or npm, or set QTR_ORT_LIB to its library",
		Version, strings.Join(failures, "; "))
}

func (b build) fromWheel(ctx context.Context, w io.Writer) error {
	// Naming the wheel's tags makes the download the same under any Python.
	command := []string{"python3", "-m", "pip", "download", "--quiet", "--no-input", "--retries=1", "--no-deps", "--only-binary=:all:",
		"--python-version=3.12", "--platform=" + b.wheelPlatform, "onnxruntime==" + Version}
	return withPackage(ctx, "pip", command, "*.whl", func(path string) error {
		wheel, err := zip.OpenReader(path)
		if err != nil {
			return err
		}
		defer wheel.Close()
		library, err := wheel.Open("onnxruntime/capi/" + b.wheelMember)
		if err != nil {
			return err
		}
		defer library.Close()
		_, err = io.Copy(w, library)
		return err
	})
}

func (b build) fromNPM(ctx context.Context, w io.Writer) error {
	command := []string{"npm", "pack", "--ignore-scripts", "--loglevel=error", "--fetch-retries=0", "onnxruntime-node@" + Version}
	return withPackage(ctx, "npm", command, "*.tgz", func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			return err
		}
		for archive := tar.NewReader(unzipped); ; {
			header, err := archive.Next()
			if err != nil {
				return err
			}
			if header.Name == "package/bin/napi-v6/"+b.npmMember {
				_, err = io.Copy(w, archive)
				return err
			}
		}
	})
}

// withPackage runs a package manager in an empty folder and hands the file that it leaves to unpack.
func withPackage(ctx context.Context, manager string, command []string, pattern string, unpack func(path string) error) error {
	dir, err := os.MkdirTemp("", "qtr-onnxruntime-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	progress.Printf(ctx, "Downloading ONNX Runtime %s with %s", Version, manager)
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Dir, process.WaitDelay = dir, time.Second
	if output, err := process.CombinedOutput(); err != nil {
		if lines := bytes.Split(bytes.TrimSpace(output), []byte("\n")); len(lines[0]) > 0 {
			err = errors.New(string(lines[len(lines)-1]))
		}
		return fmt.Errorf("%s: %w", manager, err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(files) != 1 {
		return fmt.Errorf("%s left no package", manager)
	}
	return unpack(files[0])
}
