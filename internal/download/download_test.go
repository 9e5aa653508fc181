package download

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"qtr/internal/web"
)

const content = "the weights"

var (
	digest   = sha256.Sum256([]byte(content))
	checksum = []string{hex.EncodeToString(digest[:])}
	weights  = HubFile{Repo: "owner/model", Revision: "refs/pr/1", Name: "onnx/model.onnx"}
)

func hub(t *testing.T, handler http.HandlerFunc) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("QTR_CACHE", t.TempDir())
}

func get(t *testing.T) (File, error) {
	return Get(t.Context(), checksum, func(w io.Writer) error { return weights.Fetch(t.Context(), w) })
}

func TestDownloadsOnceAndAgainAfterDamage(t *testing.T) {
	var requests atomic.Int32
	hub(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if want := "/owner/model/resolve/refs%2Fpr%2F1/onnx/model.onnx"; r.URL.EscapedPath() != want {
			t.Errorf("asked for %s, want %s", r.URL.EscapedPath(), want)
		}
		_, _ = io.WriteString(w, content)
	})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := get(t); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	file, _ := Find(checksum...)
	if err := os.WriteFile(file.Path, []byte(strings.ToUpper(content)), 0o644); err != nil || requests.Load() != 1 {
		t.Fatalf("%d downloads, %v", requests.Load(), err)
	}
	if _, err := get(t); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(file.Path); string(data) != content {
		t.Errorf("the damaged file now holds %q", data)
	}
}

func TestBadDownloadsLeaveNothing(t *testing.T) {
	usual := hubClient
	hubClient = web.Client{Timeout: 200 * time.Millisecond, Backoff: time.Microsecond}
	t.Cleanup(func() { hubClient = usual })
	for want, handler := range map[string]http.HandlerFunc{
		"checksum": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>log in</html>") },
		"run the command again": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, content[:4])
		},
		"within 200ms; check": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"within 200ms; run": func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"HF_TOKEN":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"try again later": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
	} {
		t.Run(want, func(t *testing.T) {
			hub(t, handler)
			if _, err := get(t); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("error = %v", err)
			}
			if entries, _ := os.ReadDir(os.Getenv("QTR_CACHE") + "/files"); len(entries) != 1 {
				t.Errorf("left %v beside the lock", entries)
			}
		})
	}
}

func TestTokenStaysWithTheHub(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the file server got the token")
		}
	}))
	defer files.Close()
	hub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" {
			t.Error("the hub got no token")
		}
		w.Header().Set("X-Repo-Commit", "abc123")
		http.Redirect(w, r, files.URL, http.StatusFound)
	})
	t.Setenv("HF_TOKEN", "secret")
	if commit, err := weights.Commit(t.Context()); commit != "abc123" || err != nil {
		t.Errorf("Commit = %q, %v", commit, err)
	}
}

func TestMissingFileAndOfflineMode(t *testing.T) {
	hub(t, http.NotFound)
	if _, err := get(t); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	t.Setenv("HF_HUB_OFFLINE", "true")
	if _, err := get(t); err == nil || !strings.Contains(err.Error(), "qtr setup") {
		t.Errorf("offline: %v", err)
	}
}

func TestThrottledDownloadIsTriedAgain(t *testing.T) {
	var requests atomic.Int32
	hub(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		_, _ = io.WriteString(w, content)
	})
	if _, err := get(t); err != nil {
		t.Error(err)
	}
}

func TestFullCacheIsNamedAsTheCause(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	_, err := Get(t.Context(), checksum, func(w io.Writer) error {
		w.(*sink).file.Close() // Its next write fails, as on a full disk.
		_, err := io.WriteString(w, content)
		return fmt.Errorf("check the network: %w", err)
	})
	if !errors.Is(err, ErrCache) || strings.Contains(err.Error(), "network") {
		t.Errorf("got %v", err)
	}
}
