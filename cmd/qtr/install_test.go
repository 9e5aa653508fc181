package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qtr/model/ort"
)

// The texts in licenses/onnxruntime are those of one release.
func TestNoticeNamesThePinnedRuntime(t *testing.T) {
	notice, err := os.ReadFile("../../NOTICE")
	if err != nil || !strings.Contains(string(notice), "ONNX Runtime "+ort.Version+"\n") {
		t.Errorf("copy the licence files of ONNX Runtime %s into licenses/onnxruntime, and name it in NOTICE: %v", ort.Version, err)
	}
}

// TestInstallation builds the last commit as a newcomer would, and downloads into empty caches.
func TestInstallation(t *testing.T) {
	root, _ := filepath.Abs("../..")
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil || testing.Short() {
		t.Skip("needs a git checkout, and a few minutes")
	}
	work := t.TempDir()
	shell(t, work, `git clone -q "file://$ROOT" clone`, "ROOT="+root)
	clone, bin, cache := filepath.Join(work, "clone"), filepath.Join(work, "home", "bin"), "QTR_CACHE="+filepath.Join(work, "cache")
	shell(t, clone, `make install dist PREFIX="$HOME_DIR"`, "HOME_DIR="+filepath.Dir(bin), "QTR_CACHE="+filepath.Join(work, "build-cache"))
	const score = " score --bug examples/report.md --patch examples/candidates/reject-blank.diff"
	user := filepath.Join(work, "user")
	if err := os.CopyFS(filepath.Join(user, "examples"), os.DirFS(filepath.Join(clone, "examples"))); err != nil {
		t.Fatal(err)
	}
	installed := []string{"PATH=" + bin + ":" + os.Getenv("PATH"), cache}

	t.Run("from a clone, then offline", func(t *testing.T) {
		first := shell(t, user, "qtr"+score, installed...)
		again := shell(t, user, "qtr"+score+"; qtr doctor >/dev/null", "PATH="+bin, cache, "HF_HUB_OFFLINE=1")
		if !strings.Contains(first, "Downloading") || !strings.Contains(again, "keep") || !strings.HasSuffix(first, again) {
			t.Errorf("first run:\n%s\noffline:\n%s", first, again)
		}
	})
	t.Run("from the archive, with no Go, npm or pip", func(t *testing.T) {
		unpacked := t.TempDir()
		shell(t, unpacked, `tar -xzf "$CLONE"/dist/*.tar.gz --strip-components=1`, "CLONE="+clone)
		if output := shell(t, unpacked, "bin/qtr"+score, "PATH=/nonexistent", "QTR_ORT_LIB=", "QTR_CACHE="+t.TempDir()); !strings.Contains(output, "keep") {
			t.Error(output)
		}
	})
	t.Run("with its notices", func(t *testing.T) {
		archive := shell(t, clone, "tar -tzf dist/*.tar.gz")
		for _, name := range []string{
			"LICENSE", "NOTICE", "licenses/onnxruntime/ThirdPartyNotices.txt", "licenses/github.com/tree-sitter/tree-sitter-java/LICENSE",
		} {
			if _, err := os.Stat(filepath.Join(bin, "../share/doc/qtr", name)); err != nil || !strings.Contains(archive, "/"+name+"\n") {
				t.Errorf("%s is not both installed and in the archive: %v", name, err)
			}
		}
	})
	t.Run("recipes", func(t *testing.T) {
		for _, block := range shellBlocks(t, filepath.Join(clone, "docs", "recipes.md")) {
			shell(t, user, block, installed...)
		}
		review, listErr := os.ReadDir(filepath.Join(user, "review"))
		best, readErr := os.ReadFile(filepath.Join(user, "best.jsonl"))
		if err := errors.Join(listErr, readErr); err != nil || len(review) == 0 || strings.Count(string(best), "model_patch") != 2 {
			t.Errorf("review holds %v and best.jsonl %s: %v", review, best, err)
		}
	})
}
