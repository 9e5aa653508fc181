package cache

import (
	"encoding/binary"
	"encoding/json"
)

// GetJSON decodes the entry under a key into value, and reports whether there was a good one.
func (s Store) GetJSON(key string, value any) bool {
	data, ok := s.Get(key)
	return ok && json.Unmarshal(data, value) == nil
}

// PutJSON stores a value as JSON.
func (s Store) PutJSON(key string, value any) {
	if data, err := json.Marshal(value); err == nil {
		s.Put(key, data)
	}
}

// Vector returns the numbers under a key, which it computes and stores if they are missing.
func (s Store) Vector(key string, compute func() ([]float32, error)) ([]float32, error) {
	if data, ok := s.Get(key); ok {
		vector := make([]float32, len(data)/4)
		_, err := binary.Decode(data, binary.LittleEndian, vector)
		return vector, err
	}
	vector, err := compute()
	if err != nil {
		return nil, err
	}
	data, err := binary.Append(nil, binary.LittleEndian, vector)
	if err == nil {
		s.Put(key, data)
	}
	return vector, err
}
