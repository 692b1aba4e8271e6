export { digestOf, verifyReceipt, type ReceiptExpectations, type VerifyOptions } from './verify';
