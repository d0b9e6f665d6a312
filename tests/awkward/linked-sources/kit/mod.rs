pub mod saw;
