"""Run git: repositories, commits, work trees and remotes."""
