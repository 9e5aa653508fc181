package serve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"qtr/internal/text"
)

// maxValues bounds the memory of a decoded body, in which "{}," costs twenty times its length.
const maxValues = 1_000_000

// bodyTimeout allows the largest body over a link of 1 MiB a second.
const bodyTimeout = 150 * time.Second

// bufferBody replaces a request's body by its text in memory, as UTF-8, and charges it to share.
func bufferBody(w http.ResponseWriter, r *http.Request, limit int64, share *share) huma.StatusError {
	tooLarge := func() huma.StatusError {
		return huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of %d MiB; split it", limit>>20))
	}
	switch encoding := r.Header.Get("Content-Encoding"); {
	case r.ContentLength > limit:
		return tooLarge()
	case encoding != "" && !strings.EqualFold(encoding, "identity"):
		return huma.Error415UnsupportedMediaType("send the body without Content-Encoding")
	case share.growTo(r.ContentLength) != nil:
		return huma.Error429TooManyRequests(errBusy.Error())
	}
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout)) // Only test recorders have no deadline.
	body := bytes.NewBuffer(make([]byte, 0, share.held+bytes.MinRead))
	switch _, err := body.ReadFrom(text.NewReader(io.TeeReader(http.MaxBytesReader(w, r.Body, limit), share))); {
	case errors.As(err, new(*http.MaxBytesError)):
		return tooLarge()
	case errors.Is(err, errBusy):
		return huma.Error429TooManyRequests(errBusy.Error())
	case errors.Is(err, os.ErrDeadlineExceeded):
		return huma.NewError(http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive within %s", bodyTimeout))
	case err != nil:
		return huma.Error400BadRequest("cannot read the body: " + err.Error())
	case body.Len() > maxValues && countValues(body.Bytes()) > maxValues:
		return huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body has more than the limit of %d JSON values; split it", maxValues))
	}
	_ = connection.SetReadDeadline(time.Time{}) // It would otherwise cancel a long request.
	r.Body = io.NopCloser(body)
	// This is the label that curl --data puts on any body. The guard, not the label, stops other sites' forms.
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		r.Header.Set("Content-Type", "application/json")
	}
	return nil
}

// countValues returns at least the number of values in JSON text, without decoding it.
func countValues(data []byte) int {
	count, inString := 1, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return count
}
