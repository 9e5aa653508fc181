package history

import (
	"encoding/binary"
	"unsafe"
)

// A column is a slice of plain numbers that is stored as it lies in memory, so that
// loading costs one read. Only the cache holds columns, and it checks them for damage.
type column interface {
	appendTo(data []byte) []byte
	take(data []byte) (rest []byte, ok bool)
}

// A list is a column with one value for each row. T must hold no pointer.
type list[T any] []T

const alignment = 8

func (l *list[T]) appendTo(data []byte) []byte {
	size := len(*l) * int(unsafe.Sizeof(*new(T)))
	data = binary.NativeEndian.AppendUint64(data, uint64(size))
	data = append(data, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*l))), size)...)
	return append(data, make([]byte, -size&(alignment-1))...)
}

func (l *list[T]) take(data []byte) ([]byte, bool) {
	if len(data) < alignment {
		return nil, false
	}
	size, data := binary.NativeEndian.Uint64(data), data[alignment:]
	if size > uint64(len(data))&^(alignment-1) {
		return nil, false
	}
	if *l = nil; size > 0 {
		*l = unsafe.Slice((*T)(unsafe.Pointer(&data[0])), size/uint64(unsafe.Sizeof(*new(T))))
	}
	return data[(size+alignment-1)&^(alignment-1):], true
}

// A ragged is a column with any number of values for each row.
type ragged[T any] struct {
	ends   list[uint32]
	values list[T]
}

func (r *ragged[T]) add(row ...T) {
	r.values = append(r.values, row...)
	r.ends = append(r.ends, uint32(len(r.values)))
}

func (r *ragged[T]) row(i int) []T {
	start := uint32(0)
	if i > 0 {
		start = r.ends[i-1]
	}
	return r.values[start:r.ends[i]:r.ends[i]]
}

func (r *ragged[T]) appendTo(data []byte) []byte { return r.values.appendTo(r.ends.appendTo(data)) }

func (r *ragged[T]) take(data []byte) ([]byte, bool) {
	data, ok := r.ends.take(data)
	if !ok {
		return nil, false
	}
	return r.values.take(data)
}

// texts is a column of strings.
type texts struct{ ragged[byte] }

func (t *texts) addText(text string) { t.add([]byte(text)...) }

// text shares the column's memory, which is only ever appended to.
func (t *texts) text(i int) string {
	row := t.row(i)
	return unsafe.String(unsafe.SliceData(row), len(row))
}

func encode(columns []column) []byte {
	var data []byte
	for _, column := range columns {
		data = column.appendTo(data)
	}
	return data
}

func decode(data []byte, columns []column) (ok bool) {
	for _, column := range columns {
		if data, ok = column.take(data); !ok {
			return false
		}
	}
	return len(data) == 0
}
