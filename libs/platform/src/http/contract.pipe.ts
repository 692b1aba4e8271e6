import { isShape, validated, validatedQuery } from '@countersign/contracts';
import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';

/** Checks each `@Body()`, `@Query()` and `@Param()` whose type is a contract class. */
export class ContractPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if (!isShape(metatype)) return value;
    if (type === 'query') return validatedQuery(metatype, value as object);
    return validated(metatype, value === undefined ? {} : value);
  }
}
