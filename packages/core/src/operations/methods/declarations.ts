export interface OperationMethods {
  _?: 1;
}
