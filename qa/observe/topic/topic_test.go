package topic

import (
	"reflect"
	"testing"

	"qtr/data/change"
	"qtr/data/report"
	"qtr/internal/changetest"
	"qtr/qa/observe"
)

var crash = &report.Report{
	Title:        "Invoice total fails without a discount",
	Description:  "Invoice.total calls netAmount on a missing discount.",
	FailingTests: []report.FailingTest{{Name: "org.shop.billing.InvoiceTest::testNoDiscount[a.b]", Message: "at Invoice.total"}},
}

const fix = " Money total() {\n+if (discount == null) return sum;\n return discount.netAmount(sum);"

func signals(t *testing.T, bug *report.Report, c *change.Change) map[string]float64 {
	t.Helper()
	task := &observe.Task{Bug: bug, Candidates: []*observe.Candidate{{Change: c, Edit: observe.EditOf(c), Relevance: 0.5}}}
	if err := task.Gather(t.Context(), Observer{&Vocabulary{Bugs: 100}}); err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, signal := range task.Candidates[0].Signals {
		values[signal.Name] = signal.Value
	}
	return values
}

func TestEverySharedThingFavoursTheOwnFix(t *testing.T) {
	own := signals(t, crash, changetest.Hunk("src/org/shop/billing/Invoice.java", fix))
	other := signals(t, crash, changetest.Hunk("src/org/log/sink/Writer.java", " void flush() {\n+stream.close();"))
	for _, term := range Terms(true)[1:] {
		if term.Prior == observe.Favours && !(own[term.Name] > 0 && other[term.Name] == 0) {
			t.Errorf("%s is %v for the fix, and %v for another", term.Name, own[term.Name], other[term.Name])
		}
	}
}

func TestParrotsAndPrefixesCountForNothing(t *testing.T) {
	const lines = " void flush() {\n+stream.close();"
	plain := signals(t, crash, changetest.Hunk("Writer.java", lines))
	for name, c := range map[string]*change.Change{
		"a comment":  changetest.Hunk("Writer.java", lines+" // "+crash.Title),
		"a test":     changetest.Of(changetest.File("Writer.java", lines), changetest.File("InvoiceTest.java", "+assertNull(invoice.discount);")),
		"a document": changetest.Of(changetest.File("Writer.java", lines), changetest.File("NEWS.md", "+"+crash.Title)),
	} {
		if got := signals(t, crash, c); !reflect.DeepEqual(got, plain) {
			t.Errorf("%s gives %v, want %v", name, got, plain)
		}
	}
}

func TestWhatCannotBeReadIsNotMeasured(t *testing.T) {
	c := changetest.Hunk("Invoice.java", fix)
	if got := signals(t, &report.Report{Title: "没有折扣时发票合计失败"}, c); len(got) > 0 {
		t.Errorf("a Chinese report gives %v", got)
	}
	if got := signals(t, &report.Report{Title: crash.Title}, c); len(got) != len(Terms(false)) {
		t.Errorf("a report without tests gives %v", got)
	}
}

func TestCommonWordsWeighLess(t *testing.T) {
	var tasks []*observe.Task
	for range leastCount {
		tasks = append(tasks, &observe.Task{Bug: crash})
	}
	if v := NewVocabulary(tasks); !(v.rarity("discount") < v.rarity("ledger")) {
		t.Errorf("the vocabulary is %v", v)
	}
}
