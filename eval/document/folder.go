package document

import (
	_ "embed" // for the page's template
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"

	"qtr/internal/atomicfile"
)

//go:embed page.html
var page string

// PageName is the file in a folder that holds the whole document.
const PageName = "index.html"

// WriteFolder writes one self-contained page, each figure as SVG, and each table as CSV and LaTeX.
func (d *Document) WriteFolder(dir string) error {
	images := map[string]template.URL{}
	for _, section := range d.Sections {
		for _, figure := range section.Figures {
			svg, err := figure.SVG()
			if err != nil {
				return fmt.Errorf("draw %s: %w", figure.Name, err)
			}
			if err := atomicfile.WriteBytes(filepath.Join(dir, "figures", figure.Name+".svg"), svg); err != nil {
				return err
			}
			images[figure.Name] = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
		}
	}
	for _, table := range d.Tables() {
		if err := atomicfile.Write(filepath.Join(dir, "tables", table.Name+".csv"), table.writeCSV); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(dir, "tables", table.Name+".tex"), table.writeLaTeX); err != nil {
			return err
		}
	}
	parsed, err := template.New(PageName).Parse(page)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, PageName), func(w io.Writer) error {
		return parsed.Execute(w, struct {
			*Document
			Images map[string]template.URL
		}{d, images})
	})
}
