// Package cache keeps what is slow to fetch or compute, in one folder.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"qtr/internal/atomicfile"
)

// Dir returns the path of a place inside the cache folder, which is $QTR_CACHE
// or else "qtr" in the user's cache folder. It creates nothing.
func Dir(elem ...string) (string, error) {
	root := os.Getenv("QTR_CACHE")
	if root == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder: %w; set QTR_CACHE", err)
		}
		root = filepath.Join(base, "qtr")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(elem...)))
}

// A Store is a named set of entries that can be made again, so a damaged entry
// is a miss and a full or read-only disk only costs time. Processes may share it.
type Store string

// Key joins everything that an entry depends on into its key.
func Key(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		digest.Write(binary.AppendUvarint(nil, uint64(len(part))))
		digest.Write([]byte(part))
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Get returns the entry under a key made by Key.
func (s Store) Get(key string) ([]byte, bool) {
	path, err := s.path(key)
	if err != nil {
		return nil, false
	}
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size {
		return nil, false
	}
	value, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if crc32.ChecksumIEEE(value) != binary.LittleEndian.Uint32(sum) {
		return nil, false
	}
	return value, true
}

// Put stores value if the disk allows. Entries can hold private reports and code,
// so only their owner may open the store.
func (s Store) Put(key string, value []byte) {
	path, err := s.path(key)
	if err != nil {
		return
	}
	root := filepath.Dir(filepath.Dir(filepath.Dir(path)))
	if os.MkdirAll(root, 0o755) != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	entry := binary.LittleEndian.AppendUint32(value[:len(value):len(value)], crc32.ChecksumIEEE(value))
	_ = atomicfile.WriteBytes(path, entry)
}

func (s Store) path(key string) (string, error) {
	return Dir(string(s), key[:2], key[2:])
}
