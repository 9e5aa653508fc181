package cache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDamagedEntryIsAMiss(t *testing.T) {
	t.Setenv("QTR_CACHE", t.TempDir())
	store, key := Store("test"), Key("a", "b")
	store.Put(key, []byte("value"))
	if value, ok := store.Get(key); !ok || string(value) != "value" {
		t.Fatalf("Get = %q, %v", value, ok)
	}
	path, _ := store.path(key)
	for _, damaged := range []string{"", "val", "other bytes"} {
		if err := os.WriteFile(path, []byte(damaged), 0o644); err != nil {
			t.Fatal(err)
		}
		if value, ok := store.Get(key); ok {
			t.Errorf("an entry overwritten with %q gave %q", damaged, value)
		}
	}
}

func TestUnwritableCacheOnlyMisses(t *testing.T) {
	t.Setenv("QTR_CACHE", filepath.Join(os.DevNull, "cache"))
	Store("test").Put(Key("a"), []byte("value"))
	if _, ok := Store("test").Get(Key("a")); ok {
		t.Error("found an entry that cannot have been stored")
	}
}

func TestKeyKeepsPartsApart(t *testing.T) {
	if Key("ab", "c") == Key("a", "bc") {
		t.Error("two lists of parts share a key")
	}
}
