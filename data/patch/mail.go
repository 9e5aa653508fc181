package patch

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"
)

// maxMailDepth is beyond any nesting of a mail's parts.
const maxMailDepth = 8

// decodeMails rewrites encoded mails, and those with attachments, as git format-patch would have written them.
func decodeMails(source string) (string, error) {
	if !strings.Contains(source, "\nContent-") && !strings.Contains(source, "\ncontent-") {
		return source, nil
	}
	var plain strings.Builder
	for _, written := range splitMailbox(source) {
		decoded, err := decodeMail(written)
		if err != nil {
			return "", fmt.Errorf("the mail is damaged: %w; save its patch as plain text", err)
		}
		plain.WriteString(decoded)
	}
	return plain.String(), nil
}

func splitMailbox(source string) []string {
	var mails []string
	start, at := 0, 0
	for line := range strings.Lines(source) {
		if at > start && isMailStart(line) {
			mails, start = append(mails, source[start:at]), at
		}
		at += len(line)
	}
	return append(mails, source[start:])
}

// decodeMail returns anything else as it is.
func decodeMail(written string) (string, error) {
	content := strings.TrimLeft(written, "\r\n")
	if first, rest, _ := strings.Cut(content, "\n"); isMailStart(first) {
		content = rest
	}
	message, notMail := mail.ReadMessage(strings.NewReader(content))
	if notMail == nil && message.Header.Get("Subject") != "" && isEncoded(textproto.MIMEHeader(message.Header)) {
		body, err := textOf(textproto.MIMEHeader(message.Header), message.Body, maxMailDepth)
		return "From 0000000\nSubject: " + message.Header.Get("Subject") + "\n\n" + body, err
	}
	return written, nil
}

func isEncoded(header textproto.MIMEHeader) bool {
	form := strings.ToLower(header.Get("Content-Type") + header.Get("Content-Transfer-Encoding"))
	return strings.HasPrefix(form, "multipart/") || strings.Contains(form, "flowed") || strings.HasSuffix(form, "quoted-printable") || strings.HasSuffix(form, "base64")
}

// textOf joins the parts of a mail that are text, without the HTML copy that mail programs add.
func textOf(header textproto.MIMEHeader, body io.Reader, depth int) (string, error) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if strings.HasPrefix(kind, "multipart/") {
		return textOfParts(multipart.NewReader(body, parameters["boundary"]), depth-1)
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	data, err := io.ReadAll(body)
	content := strings.TrimSuffix(string(data), "\n") + "\n"
	switch {
	case kind == "text/html" || strings.Contains(kind, "signature") || strings.Contains(content, "\x00"):
		return "", err
	case strings.EqualFold(parameters["format"], "flowed"):
		return unflowed(content, strings.EqualFold(parameters["delsp"], "yes")), err
	}
	return content, err
}

func textOfParts(parts *multipart.Reader, depth int) (string, error) {
	if depth < 0 {
		return "", fmt.Errorf("its parts nest deeper than %d", maxMailDepth)
	}
	var whole strings.Builder
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return whole.String(), nil
		} else if err != nil {
			return "", err
		}
		content, err := textOf(part.Header, part, depth)
		if err != nil {
			return "", err
		}
		whole.WriteString(content)
	}
}

// unflowed undoes RFC 3676, which doubles a leading space and wraps lines after a trailing one.
func unflowed(content string, dropsSpace bool) string {
	var plain strings.Builder
	for line := range strings.Lines(content) {
		line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), " ")
		switch {
		case !strings.HasSuffix(line, " ") || line == "-- " || line == " ":
			line += "\n"
		case dropsSpace:
			line = line[:len(line)-1]
		}
		plain.WriteString(line)
	}
	return plain.String()
}
