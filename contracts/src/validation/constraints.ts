/**
 * class-validator searches the constraints of every class for each object that it is given, which
 * costs far more than applying them. Here they are looked up once a class, to tell that a value is
 * good. Saying what is wrong with a bad one is left to the library.
 */
import { getMetadataStorage, ValidationTypes, type MetadataStorage } from 'class-validator';
import type { Shape } from './shape';

type Constraint = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];
type Instance = Record<string, unknown>;
type Check = (instance: Instance, value: unknown) => boolean;

const storage = getMetadataStorage();
const checksByShape = new Map<Shape, ((instance: Instance) => boolean)[]>();

/** Whether `validateSync` would find nothing wrong with this instance of `shape`. */
export function meetsConstraints(shape: Shape, instance: object): boolean {
  let checks = checksByShape.get(shape);
  if (!checks) {
    const constraints = storage.getTargetValidationMetadatas(shape, '', false, false);
    checks = Object.entries(storage.groupByPropertyName(constraints)).map(fieldCheck);
    checksByShape.set(shape, checks);
  }
  return checks.every((check) => check(instance as Instance));
}

function fieldCheck([name, all]: [string, Constraint[]]): (instance: Instance) => boolean {
  const isCondition = ({ type }: Constraint) => type === ValidationTypes.CONDITIONAL_VALIDATION;
  const conditions = all.filter(isCondition).map(({ constraints }) => constraints[0] as Check);
  const checks = all.filter((constraint) => !isCondition(constraint)).flatMap(checksOf);
  return (instance) => {
    const value = instance[name];
    for (const applies of conditions) if (!applies(instance, value)) return true;
    for (const accepts of checks) if (!accepts(instance, value)) return false;
    return true;
  };
}

function checksOf({ constraintCls, constraints, each, propertyName }: Constraint): Check[] {
  return storage.getTargetValidatorConstraints(constraintCls).map(({ instance: validator }) => {
    const accepts: Check = (object, value) => {
      const about = { object, value, constraints, property: propertyName, targetName: '' };
      return validator.validate(value, about) === true;
    };
    return (object, value) =>
      each && (Array.isArray(value) || value instanceof Map)
        ? [...(value.values() as Iterable<unknown>)].every((member) => accepts(object, member))
        : accepts(object, value);
  });
}
