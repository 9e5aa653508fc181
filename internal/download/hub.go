package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"qtr/internal/progress"
	"qtr/internal/web"
)

// hubClient's timeout bounds silence, not a whole download, which may be slow.
var hubClient = web.Client{Timeout: time.Minute}

// A HubFile is a file of a model on Hugging Face, or on the mirror that HF_ENDPOINT names.
type HubFile struct{ Repo, Revision, Name string }

// Commit returns the commit that the file's revision names now.
// The error matches fs.ErrNotExist if the model has no such file.
func (f HubFile) Commit(ctx context.Context) (string, error) {
	response, err := f.request(ctx, http.MethodHead)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	// The hub names the commit; the file server that it redirects to does not.
	for hop := response; hop != nil; hop = hop.Request.Response {
		if commit := hop.Header.Get("X-Repo-Commit"); commit != "" {
			return commit, nil
		}
	}
	return "", fmt.Errorf("%s names no commit for %s; check HF_ENDPOINT", response.Request.URL.Host, f.Repo)
}

// Fetch writes the file to w.
func (f HubFile) Fetch(ctx context.Context, w io.Writer) error {
	response, err := f.request(ctx, http.MethodGet)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	bar := progress.Start(ctx, fmt.Sprintf("Downloading %s from %s", f.Name, f.Repo), int(response.ContentLength))
	defer bar.Done()
	if _, err := io.Copy(io.MultiWriter(w, bar), response.Body); err != nil {
		return fmt.Errorf("%w; run the command again", err)
	}
	return nil
}

func (f HubFile) request(ctx context.Context, method string) (*http.Response, error) {
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return nil, errors.New("it is not in the cache and HF_HUB_OFFLINE is set; run 'qtr setup' with a network")
	}
	endpoint := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint, f.Repo, url.PathEscape(f.Revision), f.Name)
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if token := os.Getenv("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := hubClient.Stream(request)
	switch status := web.Status(err); {
	case err == nil || errors.As(err, new(*web.ThrottleError)):
		return response, err
	case status == http.StatusNotFound:
		return nil, fmt.Errorf("%s has no %s: %w", f.Repo, f.Name, fs.ErrNotExist)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, fmt.Errorf("%s is private, gated or unknown (%w); check its name and HF_TOKEN", f.Repo, err)
	case status != 0:
		return nil, fmt.Errorf("%w; try again later", err)
	}
	return nil, fmt.Errorf("%w; check the network, or copy a cache made by 'qtr setup'", err)
}
