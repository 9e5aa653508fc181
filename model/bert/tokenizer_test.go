package bert

import (
	"slices"
	"strings"
	"testing"
)

// The ids are those of Hugging Face's tokenizers library for the default encoder.
func TestIDsEqualHuggingFace(t *testing.T) {
	encoder := open(t, Default)
	for text, want := range map[string][]int64{
		"Hello, World!":                        {101, 7592, 1010, 2088, 999, 102},
		"café naïve Ångström":                  {101, 7668, 15743, 17076, 15687, 102},
		"İstanbul ıI":                          {101, 9960, 1104, 2072, 102},
		"한국어 텍스트":                              {101, 1469, 30006, 30021, 29991, 30014, 30020, 29999, 30008, 1467, 30009, 30020, 29997, 30017, 30003, 30017, 102},
		"空指针异常 in foo":                         {101, 1930, 100, 100, 100, 100, 1999, 29379, 102},
		"a\u00a0b\u200bc\u0000d\u000be\u2028f": {101, 1037, 4647, 3207, 1042, 102},
		"x+=y<<2; $a^b~":                       {101, 1060, 1009, 1027, 1061, 1026, 1026, 1016, 1025, 1002, 1037, 1034, 1038, 1066, 102},
		"emoji 🙂 here":                         {101, 7861, 29147, 2072, 100, 2182, 102},
		"ΟΔΟΣ straße":                          {101, 1169, 29722, 29730, 29733, 2358, 27807, 102},
		"NullPointerException":                 {101, 19701, 8400, 7869, 2595, 24422, 102},
	} {
		if got := encoder.Tokenize(text, 512).IDs; !slices.Equal(got, want) {
			t.Errorf("%q: ids %v, want %v", text, got, want)
		}
	}
}

const tinyVocabulary = "[UNK]\r\n[CLS]\r\n[SEP]\r\ncafe\r\nCafé\r\n##s\r\n[\r\n]\r\nsep\r\n"

func TestCasingMarkersAndLimit(t *testing.T) {
	uncased := Casing{Lowercase: true, StripAccents: true}
	for name, test := range map[string]struct {
		casing Casing
		text   string
		limit  int
		want   []int64
	}{
		"uncased":           {uncased, "Cafés", 9, []int64{1, 3, 5, 2}},
		"cased":             {Casing{}, "Cafés CAFE", 9, []int64{1, 4, 5, 0, 2}},
		"marker as text":    {uncased, "[SEP]", 9, []int64{1, 6, 8, 7, 2}},
		"cut within a word": {uncased, "cafe cafes cafe", 4, []int64{1, 3, 3, 2}},
		"invalid UTF-8":     {uncased, "ca\xfffe", 9, []int64{1, 3, 2}},
	} {
		tokenizer, err := NewTokenizer(tinyVocabulary, test.casing)
		if err != nil {
			t.Fatal(err)
		}
		if got := tokenizer.Tokenize(test.text, test.limit).IDs; !slices.Equal(got, test.want) {
			t.Errorf("%s: ids %v, want %v", name, got, test.want)
		}
	}
}

// A cut text is the start of the whole one, and every token but the markers belongs to a word.
func FuzzTokenize(f *testing.F) {
	f.Add("Cafés [SEP] İ\xff 空", uint8(3))
	f.Add(strings.Repeat("s", 200), uint8(0))
	tokenizer, err := NewTokenizer(tinyVocabulary, Casing{Lowercase: true, StripAccents: true})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		whole, cut := tokenizer.Tokenize(text, 1<<30), tokenizer.Tokenize(text, int(room)+2)
		kept := len(cut.IDs) - 1
		if kept+1 != min(len(whole.IDs), int(room)+2) || !slices.Equal(cut.IDs[:kept], whole.IDs[:kept]) {
			t.Fatalf("cut %v from %v", cut.IDs, whole.IDs)
		}
		for _, word := range cut.WordOf[1:kept] {
			if cut.Words[word] == "" || strings.ContainsAny(cut.Words[word], " \n") {
				t.Fatalf("words %q", cut.Words)
			}
		}
	})
}
