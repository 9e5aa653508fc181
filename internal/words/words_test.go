package words

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestStemsOf(t *testing.T) {
	for name, want := range map[string]string{"maxRetryCount": "count max retr", "XMLParser": "pars xml", "get_file_names2": "fil nam"} {
		if got := strings.Join(slices.Sorted(maps.Keys(StemsOf(name))), " "); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestForeign(t *testing.T) {
	for text, want := range map[string]bool{
		"购物车为空时崩溃\n": true,
		"Cart.total 在空购物车上抛出异常\n### Steps to reproduce\n清空购物车，然后结账。":          true,
		"Корзина падает\nЕсли корзина пуста, total бросает исключение.":       true,
		"Absturz bei leerem Warenkorb\nWenn der Korb leer ist, stürzt es ab.": true,
		"El carrito falla\nCuando el carrito no tiene nada se cierra.":        true,
		"장바구니가 비어 있으면 충돌\n":                                                   true,
		"NPE in Cart.total\n":                       false,
		"slugify drops 你好\n":                        false,
		"Crash on the name Müller\nIt should print": false,
		"Width of 日本語の文字 is wrong\nThe table is cut when it has these, and it should not be.": false,
	} {
		if title, body, _ := strings.Cut(text, "\n"); Foreign(title, body) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
