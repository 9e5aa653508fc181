package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// A plainSchema is the part of JSON Schema that every host follows. Several, those
// on Gemini among them, fail on references, lists of types and fields without a type.
type plainSchema struct {
	Type        string                  `json:"type"`
	Description string                  `json:"description,omitempty"`
	Properties  map[string]*plainSchema `json:"properties,omitempty"`
	Required    []string                `json:"required,omitempty"`
	Items       *plainSchema            `json:"items,omitempty"`
}

// An input describes and checks a tool's arguments by their schema in the OpenAPI document.
type input[T any] struct {
	registry huma.Registry
	schema   *huma.Schema
}

func newInput[T any]() input[T] {
	registry := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
	return input[T]{registry, registry.Schema(reflect.TypeFor[T](), true, "")}
}

func (in input[T]) plain(schema *huma.Schema) *plainSchema {
	if schema == nil {
		return nil
	}
	plain := &plainSchema{Type: huma.TypeString, Description: schema.Description}
	if schema.Ref != "" {
		schema = in.registry.SchemaFromRef(schema.Ref)
	}
	if unchecked, ok := schema.Extensions["type"].(string); ok {
		plain.Type = unchecked
	} else if schema.Type != "" {
		plain.Type = schema.Type
	}
	plain.Required, plain.Items, plain.Properties = schema.Required, in.plain(schema.Items), map[string]*plainSchema{}
	for name, property := range schema.Properties {
		plain.Properties[name] = in.plain(property)
	}
	return plain
}

// decode takes all that the HTTP API does, which is more than the plain schema shows.
func (in input[T]) decode(arguments json.RawMessage) (*T, error) {
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return nil, errors.New("the tool needs its arguments")
	}
	var faults huma.ValidateResult
	huma.Validate(in.registry, in.schema, huma.NewPathBuffer([]byte("arguments"), len("arguments")), huma.ModeWriteToServer, value, &faults)
	if len(faults.Errors) > 0 {
		// The detail's own text would quote the whole value.
		detail, _ := errors.AsType[*huma.ErrorDetail](faults.Errors[0])
		return nil, fmt.Errorf("%s: %s", detail.Location, detail.Message)
	}
	request := new(T)
	return request, json.Unmarshal(arguments, request)
}
