package testlog

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

func isXML(data []byte) bool {
	data = bytes.TrimSpace(data)
	return bytes.HasPrefix(data, []byte("<?xml")) || bytes.HasPrefix(data, []byte("<")) && bytes.Contains(data, []byte("<testsuite"))
}

type junitCase struct {
	Class    string         `xml:"classname,attr"`
	Name     string         `xml:"name,attr"`
	Failures []junitFailure `xml:"failure"`
	Errors   []junitFailure `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Trace   string `xml:",chardata"`
}

func (l *Log) readJUnit(data []byte) error {
	source := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever its declaration says.
	source.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder := xml.NewTokenDecoder(&shallow{source: source})
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			l.Known = true
			return nil
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var test junitCase
			if err = decoder.DecodeElement(&test, &start); err == nil {
				l.addJUnit(test)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (l *Log) addJUnit(test junitCase) {
	name := qualified(test.Class, strings.TrimSuffix(test.Name, "()"))
	switch failures := slices.Concat(test.Failures, test.Errors); {
	case len(failures) > 0:
		message := plainLines(cmp.Or(strings.TrimSpace(failures[0].Trace), failures[0].Message))
		// The first is how pytest reports a file that did not load, and the second how Vitest does.
		if failures[0].Message == "collection failure" || test.Class == test.Name && match(scriptFile, test.Name, ".") != nil {
			l.failLoad(test.Name, message...)
		} else {
			l.add(name, Failed, message...)
		}
	case test.Skipped != nil:
		l.add(name, Skipped)
	default:
		l.add(name, Passed)
	}
}

// maxXMLDepth is far beyond any nesting of suites. Each open element takes forty times its bytes in memory.
const maxXMLDepth = 1000

// shallow passes on tokens until they nest too deeply.
type shallow struct {
	source *xml.Decoder
	depth  int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.source.Token()
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > maxXMLDepth {
			return nil, fmt.Errorf("the XML nests deeper than the limit of %d elements", maxXMLDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}
