package document

import (
	"fmt"
	"io"
	"strings"
)

// writeLaTeX writes a table that needs the booktabs package.
func (t *Table) writeLaTeX(w io.Writer) error {
	escape := strings.NewReplacer(`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`,
		"{", `\{`, "}", `\}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`,
		"|", `\textbar{}`, "[", "{[}", "*", "{*}", "−", "$-$", "\n", " ", "\r", " ").Replace
	var b strings.Builder
	fmt.Fprintf(&b, "%% Needs \\usepackage{booktabs}.\n\\begin{table}\n\\centering\n\\caption{%s}\n\\label{tab:%s}\n", escape(t.Title), t.Name)
	fmt.Fprintf(&b, "\\begin{tabular}{l%s}\n\\toprule\n", strings.Repeat("r", len(t.Columns)-1))
	for i, cells := range t.printed() {
		for j, cell := range cells {
			if j > 0 {
				b.WriteString(" & ")
			}
			b.WriteString(escape(cell))
		}
		b.WriteString(" \\\\\n")
		if i == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n\\end{table}\n")
	_, err := io.WriteString(w, b.String())
	return err
}
