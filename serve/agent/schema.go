package agent

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// schemaOf returns a type's schema in the OpenAPI document, without references, which many agents cannot follow.
func schemaOf[T any]() *huma.Schema {
	registry := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
	return inline(registry, registry.Schema(reflect.TypeFor[T](), true, ""))
}

func inline(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema == nil {
		return nil
	}
	if schema.Ref != "" {
		target := *registry.SchemaFromRef(schema.Ref)
		target.Description = schema.Description
		schema = &target
	}
	schema.Items = inline(registry, schema.Items)
	for name, property := range schema.Properties {
		schema.Properties[name] = inline(registry, property)
	}
	return schema
}
