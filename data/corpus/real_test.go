package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

func TestProtocolRowsOfTheRealCorpus(t *testing.T) {
	data := os.Getenv("QTR_TEST_DATA")
	if data == "" {
		t.Skip("QTR_TEST_DATA is not set")
	}
	c, err := Load(filepath.Join(data, "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	if tools, swe := len(c.ToolRows()), len(c.SWERows()); tools != 2808 || swe != 6049 {
		t.Errorf("got %d tools rows and %d swe rows, want 2808 and 6049", tools, swe)
	}
}
