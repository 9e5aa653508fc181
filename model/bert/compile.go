package bert

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"qtr/internal/cache"
	"qtr/model/onnx"
	"qtr/model/ort"
)

const (
	compiledStore = cache.Store("encoders")
	idsInput      = "input_ids"
	vectorsOutput = "token_vectors"
)

// openSession loads the encoder in a form that takes only token ids, compiling it on first use.
func (s Spec) openSession(ctx context.Context) (*ort.Session, error) {
	// Reading the compiled file and loading the runtime take about as long as each other.
	guess := make(chan []byte, 1)
	go func() {
		compiled, _ := compiledStore.Get(s.compiledKey(ort.Version))
		guess <- compiled
	}()
	if err := ort.Start(ctx); err != nil {
		return nil, err
	}
	key, compiled := s.compiledKey(ort.LoadedVersion()), <-guess
	if ort.LoadedVersion() != ort.Version {
		compiled, _ = compiledStore.Get(key)
	}
	if len(compiled) == 0 {
		var err error
		if compiled, err = s.compile(ctx); err != nil {
			return nil, err
		}
		compiledStore.Put(key, compiled)
	}
	return ort.OpenCompiled(ctx, compiled, []string{idsInput}, []string{vectorsOutput})
}

func (s Spec) compiledKey(runtimeVersion string) string {
	return cache.Key(s.SHA256, strconv.Itoa(s.Layers), runtimeVersion, runtime.GOARCH)
}

func (s Spec) compile(ctx context.Context) ([]byte, error) {
	data, err := s.read(ctx, s.File, s.SHA256)
	if err != nil {
		return nil, err
	}
	if data, err = s.adapt(data); err == nil {
		data, err = ort.Compile(ctx, data, []string{idsInput}, []string{vectorsOutput})
	}
	if err != nil {
		return nil, fmt.Errorf("encoder %s: %s: %w", s.Source, s.File, err)
	}
	return data, nil
}

// adapt cuts the model after the wanted layer, and derives its other inputs from the ids:
// a text runs alone, so nothing is padding and all of it is the first segment.
func (s Spec) adapt(data []byte) ([]byte, error) {
	model, err := onnx.Parse(data)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(model.Inputs(), idsInput) {
		return nil, fmt.Errorf("it has no input named %s, so it is not a BERT", idsInput)
	}
	output := model.Outputs()[0]
	if s.Layers > 0 {
		lastWeight := fmt.Sprintf("layer.%d.output.LayerNorm.bias", s.Layers-1)
		var found bool
		if output, found = model.Consumer(func(name string) bool { return strings.HasSuffix(name, lastWeight) }); !found {
			return nil, fmt.Errorf("cannot find the end of layer %d; use fewer layers, or 0 for all", s.Layers)
		}
	}
	before, after := onnx.NewGraph("before"), onnx.NewGraph("after")
	zeros := before.Sub(idsInput, idsInput)
	before.Name("attention_mask", before.Add(zeros, before.Ints(1)))
	before.Name("token_type_ids", zeros)
	after.Name(vectorsOutput, onnx.Value(output))
	return model.Between(before, after).Extract(nil, []string{vectorsOutput}).Bytes()
}
