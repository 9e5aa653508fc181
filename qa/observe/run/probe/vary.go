package probe

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// with returns the probe after an edit.
func (p *Probe) with(e edit) *Probe {
	q := *p
	q.source, q.varied, q.IsExample = apply(p.source, 0, []edit{e}), span{e.start, e.start + len(e.text)}, false
	q.checks = slices.Clone(p.checks)
	growth := len(e.text) - (e.end - e.start)
	for i := range q.checks {
		c := &q.checks[i]
		if c.end > e.start {
			c.end += growth
		}
		if c.start >= e.end {
			c.start += growth
		}
		if c.statement >= e.end {
			c.statement += growth
		}
	}
	return &q
}

// A varier makes variants. The same seeds always give the same ones.
type varier struct {
	random    *rand.Rand
	constants pool
	// parts and callees are the arguments and functions in the seeds' checks, by host.
	parts, callees map[*Host][]string
	sites          map[*Probe][]*node
}

const slowSeed = 30 * time.Millisecond

// Vary returns the seeds, and then variants with one or two changes each. A slow seed gets few.
func Vary(seeds []*Probe, traces []*Trace, changes []Change) []*Probe {
	v := &varier{rand.New(rand.NewPCG(1, 2)), pool{}, map[*Host][]string{}, map[*Host][]string{}, map[*Probe][]*node{}}
	add := func(literals []literal) {
		for _, l := range literals {
			v.constants[l.kind] = append(v.constants[l.kind], l.text)
		}
	}
	for _, change := range changes {
		add(change.constants)
	}
	most := seeds[0].host.dialect.most()
	// A seed that reaches the central changes is worth many that do not.
	worth := map[*Probe]int{}
	for i, p := range seeds {
		if worth[p] = 2 * p.weight; traces[i].Reach == Central {
			worth[p] *= 10
		}
		worth[p] = max(1, worth[p]/(1+int(traces[i].Took/slowSeed)))
	}
	seeds = slices.SortedStableFunc(slices.Values(seeds), func(a, b *Probe) int {
		if a.IsExample != b.IsExample {
			return map[bool]int{true: -1, false: 1}[a.IsExample]
		}
		return worth[b] - worth[a]
	})
	seeds = seeds[:min(len(seeds), most/5)]
	var lots []*Probe
	seen := map[string]bool{}
	for _, p := range seeds {
		seen[p.source] = true
		if len(v.sitesOf(p)) > 0 {
			lots = append(lots, slices.Repeat([]*Probe{p}, worth[p])...)
		}
		for _, n := range v.sitesOf(p) {
			if l := literalOf(n); l.kind != 0 && p.weight > 1 {
				add([]literal{l})
			}
			if n.parent.is("argument_list") && len(n.text) < 40 && !n.is("keyword_argument") && !slices.ContainsFunc(word().FindAllString(n.text, -1), func(name string) bool { return len(name) > 1 && p.defined[name] }) {
				v.parts[p.host] = append(v.parts[p.host], n.text)
			} else if n.field == "function" && !p.defined[n.text] {
				v.callees[p.host] = append(v.callees[p.host], n.text)
			}
		}
	}
	probes := slices.Clone(seeds)
	for tries := 0; len(lots) > 0 && len(probes) < most && tries < 5*most; tries++ {
		p := v.vary(pick(v.random, lots...))
		if v.random.IntN(3) == 0 {
			p = v.vary(p)
		}
		if !seen[p.source] {
			seen[p.source], probes = true, append(probes, p)
		}
	}
	return probes
}

// notInput matches the names of a table's columns that hold no input.
var notInput = pattern(`(?i)^(want|expect|name|desc|out|err)`)

// sitesOf lists the nodes of a probe that may be changed: its literals and, in Python, where a wrong type is no
// reason not to run, the other parts of the recorded expression.
func (v *varier) sitesOf(p *Probe) []*node {
	if sites, known := v.sites[p]; known {
		return sites
	}
	_, isPython := p.host.dialect.(python)
	_, isGo := p.host.dialect.(golang)
	var sites []*node
	parse(p.host.Path, p.source).walk(func(n *node) bool {
		isChecked := slices.ContainsFunc(p.checks, func(c check) bool { return c.holds(n.span) })
		holdsCheck := slices.ContainsFunc(p.checks, func(c check) bool { return n.holds(c.span) })
		switch {
		case n.parent == nil || holdsCheck && !isChecked:
		case n.is("dimensions_expr", "import_statement", "import_from_statement", "for_clause", "switch_label") || n.field == "index" || n.parent.is("for_statement") && n.field != "body" && !isPython && !isGo,
			isGo && !isChecked && (n.field == "condition" || n.is("keyed_element") && notInput().MatchString(n.text) || n.is("expression_statement") && strings.HasPrefix(n.text, "t.") ||
				n.parent.is("argument_list") && goHarness().MatchString(n.parent.parent.get("function").text) && !strings.Contains(n.parent.parent.get("function").text, "New") ||
				n.parent.is("binary_expression") && n.around("if_statement").get("condition").holds(n.span)):
			return false
		case literalOf(n).kind != 0:
			// The names of symbols and the like are no inputs.
			if isChecked || !isPython || literalOf(n).kind != text || !strings.Contains(lineAround(p.source, n.span), strings.Trim(n.text, `"'`)+" = ") && !strings.Contains(lineAround(p.source, n.span), "symbols(") {
				sites = append(sites, n)
			}
			return false
		case isPython && (isChecked || p.weight >= exampleWeight && n.around("assignment") != nothing && n.around("assignment").get("right").holds(n.span)) && isOperand(n):
			sites = append(sites, n)
		}
		return true
	})
	v.sites[p] = sites
	return sites
}

func isOperand(n *node) bool {
	return n.is("binary_operator") || n.field == "function" && n.is("identifier") ||
		n.parent.is("argument_list", "binary_operator", "list", "tuple") && !n.is("list_splat", "dictionary_splat", "lambda", "generator_expression")
}

func (v *varier) vary(p *Probe) *Probe {
	sites := v.sitesOf(p)
	if len(sites) == 0 {
		return p
	}
	n := pick(v.random, sites...)
	l, parts := literalOf(n), append(slices.Clip(v.parts[p.host]), "0")
	_, isPython := p.host.dialect.(python)
	var with string
	switch part := pick(v.random, parts...); {
	case l.kind != 0 && (!isPython || l.kind == text || l.kind == truth || v.random.IntN(4) > 0):
		with = l.other(v.random, v.constants, p.host.dialect)
		if strings.HasPrefix(with, "-") && n.parent.is("binary_expression", "binary_operator", "unary_expression", "cast_expression") {
			with = "(" + with + ")"
		}
	case n.field == "function":
		with = pick(v.random, append(slices.Clip(v.callees[p.host]), n.text)...)
	case n.is("keyword_argument"):
		// Dropping the argument tries its default.
		if before := slices.Index(n.parent.children, n); before > 0 {
			return p.with(edit{span{n.parent.child(before - 1).end, n.end}, ""})
		}
		return p
	case n.is("binary_operator") && v.random.IntN(3) > 0:
		left, right := n.get("left").text, n.get("right").text
		with = pick(v.random, left, right, "("+operand(left)+pick(v.random, " + ", " - ", "*", "/", "**")+operand(right)+")")
	default:
		own := operand(n.text)
		with = pick(v.random, part, part, part, "-"+own, "2*"+own, own+" + 1", own+"*"+operand(part), own+" + "+operand(part), own+"**2", "1/"+own)
		if n.parent.is("binary_operator") {
			with = operand(with)
		}
	}
	return p.with(edit{n.span, with})
}

var atom = pattern(`^[\w.]+(\([^()]*\))?$`)

func operand(code string) string {
	if atom().MatchString(code) {
		return code
	}
	return "(" + code + ")"
}
