package report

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

func junitTests(name string, data []byte) ([]FailingTest, error) {
	type failure struct {
		Message string `xml:"message,attr"`
		Trace   string `xml:",chardata"`
	}
	var tests []FailingTest
	source := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever its declaration says.
	source.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder := xml.NewTokenDecoder(&shallow{source: source})
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tests, nil
		}
		var test struct {
			Class    string    `xml:"classname,attr"`
			Name     string    `xml:"name,attr"`
			Failures []failure `xml:"failure"`
			Errors   []failure `xml:"error"`
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			err = decoder.DecodeElement(&test, &start)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if all := slices.Concat(test.Failures, test.Errors); len(all) > 0 {
			message := cmp.Or(strings.TrimSpace(all[0].Trace), all[0].Message)
			tests = append(tests, FailingTest{Name: strings.TrimPrefix(test.Class+"::"+test.Name, "::"), Message: message})
		}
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
