package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestWhatIsRetried(t *testing.T) {
	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for name, test := range map[string]struct {
		status   int
		header   http.Header
		body     string
		attempts int32
		want     string
	}{
		"server fault":       {503, nil, "", maxAttempts, "503"},
		"not found":          {404, nil, "", 1, "404"},
		"forbidden":          {403, nil, "", 1, "403"},
		"GitHub's throttle":  {403, http.Header{"Retry-After": {"0.001"}}, "", maxAttempts, "403"},
		"date in the past":   {429, http.Header{"Retry-After": {"Mon, 01 Jan 2001 00:00:00 GMT"}}, "", maxAttempts, "429"},
		"milliseconds first": {429, http.Header{"Retry-After-Ms": {"1"}, "Retry-After": {"999"}}, "", maxAttempts, "429"},
		"rubbish wait":       {429, http.Header{"Retry-After": {"NaN"}}, "", maxAttempts, "429"},
		"endless wait":       {429, http.Header{"Retry-After": {"1e300"}}, "", 1, "try again in"},
		"hourly limit":       {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {inAnHour}}, "", 1, "try again in"},
		"no credit":          {429, nil, `{"error":{"code":"insufficient_quota"}}`, 1, "429"},
	} {
		var attempts atomic.Int32
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			attempts.Add(1)
			for key, values := range test.header {
				w.Header()[key] = values
			}
			http.Error(w, test.body, test.status)
		})
		_, err := Client{Backoff: time.Microsecond}.Get(t.Context(), address, nil)
		if Status(err) != test.status || !strings.Contains(err.Error(), test.want) || attempts.Load() != test.attempts {
			t.Errorf("%s: got %v after %d attempts", name, err, attempts.Load())
		}
	}
}

func TestBodyIsSentAgainAfterACutAnswer(t *testing.T) {
	var attempts atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if attempts.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
		}
		_, _ = w.Write(body)
	})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader("hello"))
	response, err := Client{Backoff: time.Microsecond}.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "hello" || attempts.Load() != 2 {
		t.Errorf("got %q after %d attempts", body, attempts.Load())
	}
}

func TestStallsAndFloodsEnd(t *testing.T) {
	stalling := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if _, err := (Client{Timeout: 20 * time.Millisecond}).Get(t.Context(), stalling, nil); err == nil || !strings.Contains(err.Error(), "did not answer within") {
		t.Errorf("a stall: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	if _, err := (Client{}).Get(ctx, stalling, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption: got %v", err)
	}
	flooding := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	})
	if _, err := (Client{MaxBytes: 1 << 20}).Get(t.Context(), flooding, nil); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("a flood: got %v", err)
	}
}

func TestSecretsStayWithTheirOrigin(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("Apikey"), r.Header.Get("Referer"))
	}
	other := serve(t, echo)
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if target := r.URL.Query().Get("to"); target != "" {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		} else {
			echo(w, r)
		}
	})
	header := http.Header{"Authorization": {"token"}, "Apikey": {"key"}}
	if body, err := (Client{}).Get(t.Context(), own+"?to=/moved", header); err != nil || !strings.HasPrefix(string(body), "tokenkey") {
		t.Errorf("same origin: got %q, %v", body, err)
	}
	if body, err := (Client{}).Get(t.Context(), own+"?to="+other, header); err != nil || len(body) > 0 {
		t.Errorf("another port: got %q, %v", body, err)
	}
	if _, err := (Client{StayOnOrigin: true}).Get(t.Context(), own+"?to="+other, nil); err == nil {
		t.Error("StayOnOrigin followed a redirect")
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, own+"?to="+other, strings.NewReader("code"))
	if response, err := (Client{}).Do(request); err == nil {
		response.Body.Close()
		t.Error("a body followed a redirect to another origin")
	}
}

func TestWithoutLogin(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:secret@example.com/r.git": "https://example.com/r.git",
		"https://token@example.com/r":           "https://example.com/r",
		"git@example.com:owner/r.git":           "git@example.com:owner/r.git",
	} {
		if got := WithoutLogin(address); got != want {
			t.Errorf("WithoutLogin(%s) = %s", address, got)
		}
	}
}

func FuzzRetryAfter(f *testing.F) {
	f.Add("1.5", "250", "1700000000")
	f.Add("Mon, 01 Jan 2001 00:00:00 GMT", "", "")
	f.Fuzz(func(t *testing.T, seconds, milliseconds, reset string) {
		header := http.Header{"Retry-After": {seconds}, "Retry-After-Ms": {milliseconds}, "X-Ratelimit-Reset": {reset}, "X-Ratelimit-Remaining": {"0"}}
		if wait, passing := retryAfter(&StatusError{Code: http.StatusTooManyRequests, Header: header}, time.Second); wait < 0 || !passing {
			t.Errorf("wait %v, passing %v", wait, passing)
		}
	})
}
