export { reviewToolApprovals } from './tool-approvals';
