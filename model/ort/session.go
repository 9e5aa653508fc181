// Package ort runs ONNX models on Microsoft's ONNX Runtime. It is the only package that knows the binding.
package ort

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	binding "github.com/yalue/onnxruntime_go"
)

// A Tensor holds floats, or integers if Ints is set.
type Tensor struct {
	Shape  []int64
	Floats []float32
	Ints   []int64
}

// Floats makes a float tensor that shares data.
func Floats(data []float32, shape ...int) Tensor { return Tensor{Shape: dims(shape), Floats: data} }

// Ints makes an integer tensor that shares data.
func Ints(data []int64, shape ...int) Tensor { return Tensor{Shape: dims(shape), Ints: data} }

// A Session runs one model. Each run uses one thread, because separate runs fill the
// cores better than one run spread over them, and give the same numbers on any core count.
// It is safe for concurrent use.
type Session struct {
	session *binding.DynamicAdvancedSession
	outputs int
	// model keeps compiled bytes alive while the runtime reads weights from them.
	model []byte
}

var starting sync.Mutex

// Start loads ONNX Runtime, installing it on first use. Later calls do nothing.
func Start(ctx context.Context) error {
	starting.Lock()
	defer starting.Unlock()
	if binding.IsInitialized() {
		return nil
	}
	library, err := Library(ctx)
	if err != nil {
		return err
	}
	// Microsoft's builds report usage unless told otherwise before they load.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	binding.SetSharedLibraryPath(library)
	if err := binding.InitializeEnvironment(binding.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime from %s (%w); set QTR_ORT_LIB to a library of release %s or later", library, err, Version)
	}
	return binding.DisableTelemetry()
}

// LoadedVersion returns the release of the library that Start loaded.
func LoadedVersion() string { return binding.GetVersion() }

// Open loads an ONNX file. Run takes and returns the named values in this order.
func Open(ctx context.Context, model []byte, inputs, outputs []string) (*Session, error) {
	return open(ctx, model, inputs, outputs, binding.GraphOptimizationLevelEnableExtended, nil)
}

// Compile optimises an ONNX file into a form that OpenCompiled loads several times faster.
// The result suits only the same release of ONNX Runtime on the same architecture.
func Compile(ctx context.Context, model []byte, inputs, outputs []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "qtr-compile-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "model.ort")
	session, err := open(ctx, model, inputs, outputs, binding.GraphOptimizationLevelEnableExtended, func(options *binding.SessionOptions) error {
		return options.SetOptimizedModelFilePath(path)
	})
	if err != nil && strings.Contains(err.Error(), "Failed to save") {
		return nil, fmt.Errorf("cannot write in %s; free some space there, or set TMPDIR", os.TempDir())
	} else if err != nil {
		return nil, err
	}
	session.Close()
	return os.ReadFile(path)
}

// OpenCompiled loads the result of Compile, which must not change while the session is open.
func OpenCompiled(ctx context.Context, compiled []byte, inputs, outputs []string) (*Session, error) {
	session, err := open(ctx, compiled, inputs, outputs, binding.GraphOptimizationLevelDisableAll, func(options *binding.SessionOptions) error {
		return errors.Join(
			options.AddSessionConfigEntry("session.use_ort_model_bytes_directly", "1"),
			options.AddSessionConfigEntry("session.use_ort_model_bytes_for_initializers", "1"))
	})
	if err != nil {
		return nil, err
	}
	session.model = compiled
	return session, nil
}

func open(ctx context.Context, model []byte, inputs, outputs []string, level binding.GraphOptimizationLevel, configure func(*binding.SessionOptions) error) (*Session, error) {
	if err := Start(ctx); err != nil {
		return nil, err
	}
	options, err := binding.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	// Memory patterns are kept for each input shape, and ours vary with every text.
	err = errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1),
		options.SetMemPattern(false), options.SetGraphOptimizationLevel(level))
	if err == nil && configure != nil {
		err = configure(options)
	}
	if err != nil {
		return nil, err
	}
	session, err := binding.NewDynamicAdvancedSessionWithONNXData(model, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	return &Session{session: session, outputs: len(outputs)}, nil
}

// Run computes the outputs, which must be floats.
func (s *Session) Run(inputs ...Tensor) ([]Tensor, error) {
	values := make([]binding.Value, len(inputs)+s.outputs)
	defer func() {
		for _, value := range values {
			if value != nil {
				_ = value.Destroy()
			}
		}
	}()
	for i, input := range inputs {
		value, err := input.value()
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	if err := s.session.Run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return nil, err
	}
	outputs := make([]Tensor, s.outputs)
	for i, value := range values[len(inputs):] {
		floats, ok := value.(*binding.Tensor[float32])
		if !ok {
			return nil, fmt.Errorf("output %d of the model is not 32-bit floats", i)
		}
		outputs[i] = Tensor{Shape: floats.GetShape(), Floats: floats.GetData()}
	}
	return outputs, nil
}

// Close frees the session, which no run may still be using.
func (s *Session) Close() {
	_ = s.session.Destroy()
	s.model = nil
}

func (t Tensor) value() (binding.Value, error) {
	if t.Ints != nil {
		return binding.NewTensor(t.Shape, t.Ints)
	}
	return binding.NewTensor(t.Shape, t.Floats)
}

func dims(shape []int) []int64 {
	all := make([]int64, len(shape))
	for i, size := range shape {
		all[i] = int64(size)
	}
	return all
}
